#include "cli/benchmark_model/op_profile.h"

#include <algorithm>
#include <cmath>
#include <protozero/pbf_writer.hpp>

#include "cli/formats/unicode.h"
#include "cli/print.h"

namespace thimble::cli {
namespace {

constexpr size_t kTopCount = 10;

// A step, or all of one type. Times are in milliseconds.
struct Entry {
  std::string type;
  std::string name;
  double start = 0;
  double first = 0;
  double mean = 0;
  int count = 1;
};

// A step that runs subgraphs is left out, since theirs are listed.
std::vector<Entry> entries_of(const OpProfile& profile) {
  std::vector<Entry> entries;
  double start = 0;
  for (size_t index = 0; index < profile.mean.size(); ++index) {
    const StepReport& step = profile.mean[index];
    if (step.runs_subgraphs) continue;
    std::vector<std::string> operators = step.operators;
    operators.erase(std::unique(operators.begin(), operators.end()), operators.end());
    const bool has_first = index < profile.first.size() && profile.first[index].nodes == step.nodes;
    entries.push_back({operators.empty() ? step.kernel : joined(operators, "+"),
                       "[" + printable(step.nodes.empty() ? "" : step.nodes.back()) + "]", start,
                       has_first ? profile.first[index].ms : step.ms, step.ms});
    start += step.ms;
  }
  return entries;
}

std::vector<Entry> by_type(const std::vector<Entry>& entries) {
  std::vector<Entry> types;
  for (const Entry& entry : entries) {
    const auto known = std::ranges::find(types, entry.type, &Entry::type);
    if (known == types.end()) {
      types.push_back(entry);
    } else {
      known->mean += entry.mean;
      ++known->count;
    }
  }
  return types;
}

std::vector<Entry> slowest_first(std::vector<Entry> entries) {
  std::ranges::sort(entries, std::greater(), &Entry::mean);
  return entries;
}

class Report {
 public:
  Report(bool as_csv, double total) : as_csv_(as_csv), total_(total) {}

  void add_nodes(const char* title, const std::vector<Entry>& entries) {
    add_heading(
        title, "node type, start, first, avg_ms, %, cdf%, mem KB, times called, name",
        {"[node type]", "[start]", "[first]", "[avg ms]", "[%]", "[cdf%]", "[mem KB]", "[times called]", "[Name]"});
    double sum = 0;
    for (const Entry& entry : entries) {
      sum += entry.mean;
      add_row({entry.type, fixed(entry.start, 3), fixed(entry.first, 3), fixed(entry.mean, 3), share(entry.mean),
               share(sum), "0.000", "1", entry.name});
    }
    lines += '\n';
  }

  void add_types(const std::vector<Entry>& types) {
    add_heading("Summary by node type", "node type, count, avg_ms, avg %, cdf %, mem KB, times called",
                {"[Node type]", "[count]", "[avg ms]", "[avg %]", "[cdf %]", "[mem KB]", "[times called]"});
    double sum = 0;
    for (const Entry& type : types) {
      sum += type.mean;
      const std::string count = std::to_string(type.count);
      add_row({type.type, count, fixed(type.mean, 3), share(type.mean), share(sum), "0.000", count});
    }
    lines += '\n';
  }

  std::string lines = "Operator-wise Profiling Info for Regular Benchmark Runs:\n";

 private:
  std::string share(double ms) const { return fixed(total_ > 0 ? 100 * ms / total_ : 0, 3) + '%'; }

  void add_heading(const char* title, const char* csv_columns, const Row& columns) {
    const std::string rule(30, '=');
    lines += text("{} {} {}\n", rule, title, rule);
    as_csv_ ? void(lines += text("{}\n", csv_columns)) : add_row(columns);
  }

  void add_row(Row cells) {
    for (std::string& cell : cells) {
      const size_t width = &cell == cells.data() ? 24 : 9;
      if (as_csv_) {
        std::ranges::replace(cell, ',', ';');
      } else {
        cell.insert(0, '\t' + std::string(width - std::min(width, cell.size()), ' '));
      }
    }
    lines += joined(cells, as_csv_ ? ", " : "") + '\n';
  }

  bool as_csv_;
  double total_;
};

}  // namespace

std::string profile_text(const OpProfile& profile, bool as_csv) {
  const std::vector<Entry> entries = entries_of(profile);
  std::vector<Entry> top = slowest_first(entries);
  top.resize(std::min(top.size(), kTopCount));
  Report report(as_csv, entries.empty() ? 0 : entries.back().start + entries.back().mean);
  report.add_nodes("Run Order", entries);
  report.add_nodes("Top by Computation Time", top);
  report.lines += text("Number of nodes executed: {}\n", entries.size());
  report.add_types(slowest_first(by_type(entries)));
  return report.lines + text("{} nodes observed\n", entries.size());
}

std::string profile_proto(const OpProfile& profile, const std::string& model_name) {
  enum Benchmark : uint8_t { kModelName = 1, kRuntimeProfile = 3 };
  enum ModelProfile : uint8_t { kSubgraph = 1 };
  enum SubgraphProfile : uint8_t { kIndex = 2, kOperator = 3 };
  enum OperatorProfile : uint8_t { kType = 1, kMicroseconds = 2, kTimesCalled = 4, kName = 5, kRunOrder = 6 };
  enum Statistic : uint8_t { kFirst = 1, kMean = 3, kSum = 8, kCount = 9 };
  std::string bytes;
  {
    protozero::pbf_writer benchmark(bytes);
    benchmark.add_string(kModelName, model_name);
    protozero::pbf_writer model(benchmark, kRuntimeProfile);
    protozero::pbf_writer subgraph(model, kSubgraph);
    subgraph.add_int32(kIndex, 0);
    int64_t order = 0;
    for (const Entry& entry : entries_of(profile)) {
      protozero::pbf_writer node(subgraph, kOperator);
      node.add_string(kType, entry.type);
      node.add_string(kName, entry.name);
      node.add_int64(kTimesCalled, 1);
      node.add_int64(kRunOrder, order++);
      protozero::pbf_writer times(node, kMicroseconds);
      times.add_int64(kFirst, std::llround(1e3 * entry.first));
      times.add_int64(kMean, std::llround(1e3 * entry.mean));
      times.add_int64(kSum, std::llround(1e3 * entry.mean * static_cast<double>(profile.runs)));
      times.add_int64(kCount, static_cast<int64_t>(profile.runs));
    }
  }
  return bytes;
}

}  // namespace thimble::cli
