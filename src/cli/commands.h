// The commands, as the parser calls them. A bad model or input is thrown as Error.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace thimble::cli {

// Flags that make no sense, whatever the files hold.
class WrongCall : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct ModelChoice {
  std::string path;
  std::string signature;
  std::vector<std::string> inputs;  // names; for run and bench, [NAME=]FILE
  std::vector<std::string> outputs;
  std::string custom_ops;  // a library
};

struct SessionChoice {
  std::string backends;
  int threads = 1;
  std::string max_isa;
  std::string backend_path;
  std::string cache_folder;
  bool fp16 = false;
  int tuning = 0;
  uint64_t memory_limit = 0;
};

// How pictures and sounds become inputs. What is left empty goes by the input's type and shape.
struct MediaChoice {
  std::vector<double> pixels;  // what black and white become
  std::vector<double> mean;    // these two have one value, or one for each channel
  std::vector<double> deviation;
  bool crop = false;
  bool bgr = false;
  int sample_rate = 0;
};

struct RunOptions {
  ModelChoice model;
  SessionChoice session;
  MediaChoice media;
  std::vector<std::string> shapes;
  std::string save_folder;
  std::string labels;
  std::optional<int> label_offset;
  int top = 5;
};

struct BenchOptions {
  ModelChoice model;
  SessionChoice session;
  MediaChoice media;
  std::vector<std::string> shapes;  // [NAME=]1,128
  double seconds = 1;
  int runs = 0;  // 0 to go by seconds
  bool profile = false;
  std::string trace;  // the file to write
  bool json = false;
};

struct InspectOptions {
  ModelChoice model;
  SessionChoice session;
  std::string plot;  // the file to write
  std::vector<std::string> shapes;
  bool json = false;
};

enum class Style : uint8_t { kText, kJson, kMarkdown };

void run_command(const RunOptions& options);
void compile_command(const ModelChoice& model, const std::string& destination);
void bench_command(const BenchOptions& options);
void inspect_command(const InspectOptions& options);
void backends_command(const std::string& backend_path);
void operators_command(Style style);

}  // namespace thimble::cli
