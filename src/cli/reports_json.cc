// Reports as JSON.
#include <cstdio>
#include <nlohmann/json.hpp>

#include "cli/reports.h"

namespace thimble::cli {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(const Shape& shape) { return std::vector<int64_t>(shape.begin(), shape.end()); }

Json json_of(const Work& work) {
  return {{"kernel", work.kernel},
          {"ms", work.ms},
          {"macs", static_cast<uint64_t>(work.multiplies)},
          {"gmacs_per_s", work.giga_macs_per_second()}};
}

Json json_of(const StepReport& step) {
  Json json = json_of(static_cast<const Work&>(step));
  json.update({{"subgraph", step.subgraph},
               {"operators", step.operators},
               {"nodes", step.nodes},
               {"input_shape", json_of(step.input_shape)},
               {"weights_shape", json_of(step.weights_shape)},
               {"output_shape", json_of(step.output_shape)}});
  return json;
}

Json json_of(const KernelReport& kernel) {
  Json json = json_of(static_cast<const Work&>(kernel));
  json["steps"] = kernel.steps;
  return json;
}

Json json_of(const PortReport& port) {
  return {{"name", port.names[0]},        {"aliases", std::vector(port.names.begin() + 1, port.names.end())},
          {"type", type_name(port.type)}, {"shape", port.dims ? json_of(*port.dims) : Json()},
          {"scales", port.scales},        {"zero_points", port.zero_points}};
}

Json json_of(const Placement& node) {
  Json refusals = Json::array();
  for (const auto& [backend, reason] : node.refusals) refusals.push_back({{"backend", backend}, {"reason", reason}});
  return {{"subgraph", node.subgraph},
          {"name", node.name},
          {"operator", node.op},
          {"backend", node.place()},
          {"refusals", refusals}};
}

Json json_of(const TraceEvent& event) {
  const auto microseconds = [](int64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e3; };
  Json json = {{"name", event.kernel},
               {"ph", "X"},
               {"pid", 1},
               {"tid", 1},
               {"ts", microseconds(event.start)},
               {"dur", microseconds(event.end - event.start)}};
  if (event.op.empty()) return json;
  json["cat"] = event.backend;
  json["args"] = {{"operator", event.op}, {"node", event.node}, {"output_shape", json_of(event.output_shape)}};
  return json;
}

template <class T>
Json json_of(const std::vector<T>& items) {
  Json array = Json::array();
  for (const T& item : items) array.push_back(json_of(item));
  return array;
}

std::string ascii(const Json& json, int indent) { return json.dump(indent, ' ', true, Json::error_handler_t::replace); }

void dump(const Json& json) { std::puts(ascii(json, 2).c_str()); }

}  // namespace

void print_json(const BenchReport& report) {
  Json json = {{"model", report.model},         {"backend", report.backends},  {"isa", report.isa},
               {"threads", report.threads},     {"inputs", Json::array()},     {"runs", report.runs},
               {"load_ms", report.load_ms},     {"first_ms", report.first_ms}, {"min_ms", report.min_ms},
               {"median_ms", report.median_ms}, {"p90_ms", report.p90_ms},     {"peak_rss_mb", report.peak_rss_mb}};
  for (const auto& [name, shape] : report.inputs) json["inputs"].push_back({{"name", name}, {"shape", json_of(shape)}});
  if (!report.steps.empty()) json.update({{"steps", json_of(report.steps)}, {"kernels", json_of(report.kernels)}});
  dump(json);
}

void print_json(const ModelReport& report) {
  Json json = {
      {"format", report.format},           {"signatures", report.signatures},
      {"inputs", json_of(report.inputs)},  {"outputs", json_of(report.outputs)},
      {"operators", report.operators},     {"compiled_operators", report.compiled_operators},
      {"unsupported", report.unsupported}, {"weight_bytes", report.weight_bytes ? Json(*report.weight_bytes) : Json()}};
  json["nodes"] = json_of(report.placements);
  const std::optional<Cost>& cost = report.cost;
  json["macs"] = cost ? Json(static_cast<uint64_t>(cost->multiplies)) : Json();
  json["arena_bytes"] = cost ? Json(cost->arena_bytes) : Json();
  json["planned_shapes"] = cost ? json_of(cost->input_shapes) : Json();
  json["fully_planned"] = cost && cost->is_complete;
  json["planning_error"] = report.why_no_cost.empty() ? Json() : Json(report.why_no_cost);
  dump(json);
}

std::string chrome_trace(const std::vector<TraceEvent>& events) {
  // One at a time, since there may be many.
  std::string trace = "{\"traceEvents\": [";
  for (const TraceEvent& event : events) trace += (&event == events.data() ? "\n" : ",\n") + ascii(json_of(event), -1);
  return trace + "\n]}\n";
}

void print_json(const OperatorLists& lists) {
  Json json;
  for (const auto& [format, names] : lists) json[format] = names;
  dump(json);
}

}  // namespace thimble::cli
