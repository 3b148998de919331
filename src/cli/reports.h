// What bench, inspect and operators find, and its two forms: text and JSON.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/dtype.h"
#include "base/shape.h"
#include "graph/placement.h"

namespace thimble::cli {

// Times are for one run of the model.
struct Work {
  double giga_macs_per_second() const { return ms > 0 ? multiplies / ms / 1e6 : 0; }

  std::string kernel;
  double ms = 0;
  double multiplies = 0;
};

struct StepReport : Work {
  size_t subgraph = 0;
  std::vector<std::string> operators = {};
  std::vector<std::string> nodes = {};
  Shape input_shape = {};
  Shape weights_shape = {};  // of rank 0 if it multiplies by none
  Shape output_shape = {};
  bool runs_subgraphs = false;  // then its time includes their steps'
};

struct KernelReport : Work {
  int steps = 0;
};

struct BenchReport {
  std::string model;
  std::string backends;
  std::string isa;
  int threads = 1;
  std::vector<std::pair<std::string, Shape>> inputs;
  size_t runs = 0;
  double load_ms = 0;
  double first_ms = 0;
  double min_ms = 0;
  double median_ms = 0;
  double p90_ms = 0;
  double peak_rss_mb = 0;
  std::vector<StepReport> steps;
  std::vector<KernelReport> kernels;  // the slowest first
};

struct PortReport {
  std::vector<std::string> names;
  DType type = DType::kFloat32;
  std::optional<Shape> dims;
  std::vector<float> scales;
  std::vector<int32_t> zero_points;
};

// Of one run at some input shapes.
struct Cost {
  std::vector<Shape> input_shapes;
  double multiplies = 0;
  uint64_t arena_bytes = 0;
  bool is_complete = true;  // false if some of the work depends on data, and is not counted
};

struct ModelReport {
  std::string format;
  std::vector<std::string> signatures;
  std::vector<PortReport> inputs;
  std::vector<PortReport> outputs;
  std::map<std::string, int> operators;           // the file's
  std::map<std::string, int> compiled_operators;  // Thimble's
  std::map<std::string, std::vector<std::string>> unsupported;
  std::vector<Placement> placements;
  bool lists_nodes = false;  // in text too
  std::optional<uint64_t> weight_bytes;
  std::optional<Cost> cost;
  std::string why_no_cost;
};

// One call of a kernel. Times are in nanoseconds, from the start of the trace.
struct TraceEvent {
  std::string kernel;  // "run" for a whole run of the model, which has none of the rest
  int64_t start = 0;
  int64_t end = 0;
  std::string backend = {};
  std::string op = {};  // these three are of the step's last node
  std::string node = {};
  Shape output_shape = {};
};

// By format.
using OperatorLists = std::vector<std::pair<std::string, std::vector<std::string>>>;

void print_text(const BenchReport& report);
void print_text(const ModelReport& report);

// In ASCII, with U+FFFD for bytes that are not UTF-8.
void print_json(const BenchReport& report);
void print_json(const ModelReport& report);
void print_json(const OperatorLists& lists);
// In the Trace Event Format, which chrome://tracing and Perfetto open.
std::string chrome_trace(const std::vector<TraceEvent>& events);

}  // namespace thimble::cli
