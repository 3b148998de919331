// Reports as text.
#include "cli/print.h"
#include "cli/reports.h"

namespace thimble::cli {
namespace {

constexpr size_t kLongestName = 48;

std::string milliseconds(double ms) { return fixed(ms, ms < 0.1 ? 4 : 3) + " ms"; }

Row cells_of(const Work& work, double total_ms) {
  return {fixed(work.ms, 4), fixed(total_ms > 0 ? 100 * work.ms / total_ms : 0, 1),
          work.multiplies > 0 ? fixed(work.giga_macs_per_second(), 1) : "", work.kernel};
}

void print_profile(const BenchReport& report) {
  double total_ms = 0;
  for (const StepReport& step : report.steps) total_ms += step.subgraph == 0 ? step.ms : 0;
  std::vector<Row> rows = {{"ms", "%", "GMAC/s", "kernel", "operators", "input", "weights", "output", "last node"}};
  for (const StepReport& step : report.steps) {
    Row& row = rows.emplace_back(cells_of(step, total_ms));
    const std::string place = step.subgraph == 0 ? "" : text("subgraph {}: ", step.subgraph);
    row.insert(row.end(), {joined(step.operators, "+"), text("{}", step.input_shape),
                           step.weights_shape.rank() != 0 ? text("{}", step.weights_shape) : "",
                           text("{}", step.output_shape), place + tail_of(step.nodes.back(), kLongestName)});
  }
  print("");
  print_table(rows, "rrrllllll");
  rows = {{"ms", "%", "GMAC/s", "kernel", "steps"}};
  for (const KernelReport& kernel : report.kernels)
    rows.emplace_back(cells_of(kernel, total_ms)).push_back(text("{}", kernel.steps));
  print("");
  print_table(rows, "rrrlr");
}

void print_ports(const char* heading, const std::vector<PortReport>& ports) {
  std::vector<Row> rows;
  for (const PortReport& port : ports) {
    std::vector<std::string> more;
    if (port.scales.size() == 1)
      more = {text("scale {}, zero point {}", significant(port.scales[0], 6), port.zero_points[0])};
    if (port.scales.size() > 1) more = {"quantized per channel"};
    if (port.names.size() > 1) more.push_back("also called " + joined({port.names.begin() + 1, port.names.end()}));
    rows.push_back(
        {port.names[0], type_name(port.type), port.dims ? text("{}", *port.dims) : "any shape", joined(more, "; ")});
  }
  print(heading);
  print_table(rows, "llll");
}

void print_counts(const char* heading, const std::map<std::string, int>& counts) {
  if (counts.empty()) return;
  std::vector<Row> rows;
  rows.reserve(counts.size());
  for (const auto& [name, count] : counts) rows.push_back({text("{}", count), name});
  print(heading);
  print_table(rows, "rl");
}

void print_placements(const std::vector<Placement>& placements, bool lists_nodes) {
  std::map<std::string, int> counts;
  std::vector<Row> rows = {{"backend", "operator", "node", "refused by"}};
  for (const Placement& node : placements) {
    ++counts[node.place()];
    std::vector<std::string> refusals;
    for (const auto& [backend, reason] : node.refusals) refusals.push_back(text("{}: {}", backend, reason));
    const std::string subgraph = node.subgraph == 0 ? "" : text("subgraph {}: ", node.subgraph);
    rows.push_back({node.place(), node.op, subgraph + tail_of(node.name, kLongestName), joined(refusals, "; ")});
  }
  print_counts("Nodes by backend:", counts);
  if (!lists_nodes || placements.empty()) return;
  print("Nodes:");
  print_table(rows, "llll");
}

void print_cost(const Cost& cost) {
  std::vector<std::string> shapes(cost.input_shapes.size());
  std::ranges::transform(cost.input_shapes, shapes.begin(), [](const Shape& shape) { return text("{}", shape); });
  print(shapes.empty() ? "One run:" : text("One run on {}:", joined(shapes)));
  print_table({{"multiplies", with_unit(cost.multiplies, "MAC")},
               {"arena", with_unit(static_cast<double>(cost.arena_bytes), "B")}},
              "ll");
  if (!cost.is_complete) print("  and more that depends on the data");
}

}  // namespace

void print_text(const BenchReport& report) {
  print(text("{} on {} ({}), {} thread{}", report.model, report.backends, report.isa, report.threads,
             report.threads == 1 ? "" : "s"));
  for (const auto& [name, shape] : report.inputs) print(text("input {} {}", name, shape));
  print_table({{"load", milliseconds(report.load_ms)},
               {"first run", milliseconds(report.first_ms)},
               {"min", milliseconds(report.min_ms)},
               {"median", milliseconds(report.median_ms), text("of {} runs", report.runs)},
               {"90th percentile", milliseconds(report.p90_ms)},
               {"peak memory", fixed(report.peak_rss_mb, 1) + " MB"}},
              "lrl");
  if (!report.steps.empty()) print_profile(report);
}

void print_text(const ModelReport& report) {
  print("Format: " + report.format);
  if (!report.signatures.empty()) print("Signatures: " + joined(report.signatures));
  print_ports("Inputs:", report.inputs);
  print_ports("Outputs:", report.outputs);
  print_counts("Operators:", report.operators);
  print_counts("Compiled to:", report.compiled_operators);
  print_placements(report.placements, report.lists_nodes);
  if (report.weight_bytes) print("Weights: " + with_unit(static_cast<double>(*report.weight_bytes), "B"));
  if (report.cost) print_cost(*report.cost);
  if (!report.why_no_cost.empty()) print("Not planned: " + report.why_no_cost);
  if (!report.unsupported.empty()) print("Not supported:");
  for (const auto& [name, nodes] : report.unsupported) {
    print(text("  {} at \"{}\"{}", name, nodes.empty() ? "" : nodes[0],
               nodes.size() > 1 ? text(" and {} more", nodes.size() - 1) : ""));
  }
}

}  // namespace thimble::cli
