#include "import/tflite/parts.h"

#include "import/tflite/scope.h"

namespace thimble::tflite {
namespace {

// Why it cannot be lowered, if so. Those of its inputs that have no value yet are taken to come from the interpreter.
std::string try_operator(Scope& scope, const SourceOperator& op, std::vector<bool>& has_value) try {
  for (const int32_t tensor : op.inputs) {
    if (tensor < 0 || has_value[tensor]) continue;
    const SourceTensor& source = scope.source.tensors[tensor];
    scope.feed(tensor, scope.b.input(encoding_of(source), declared_dims(source)));
    has_value[tensor] = true;
  }
  auto& in_callees = scope.context.imported.unsupported;
  in_callees.clear();
  scope.apply(op);
  return in_callees.empty() ? "" : "it calls " + in_callees.begin()->first + ", which is not supported";
} catch (const Refusal& refusal) {
  return refusal.what.empty() ? "it is not supported" : "it is not supported with " + refusal.what;
} catch (const Error& error) {
  return error.what();
}

PortSpec port_of(const SourceGraph& graph, int32_t tensor) {
  const std::string_view name = graph.tensors[tensor].name;
  return {.names = {name.empty() ? "#" + std::to_string(tensor) : std::string(name)}};
}

}  // namespace

Trial try_operators(const SourceModel& model, std::vector<std::string> refusals) {
  const SourceGraph& graph = model.graphs.back();
  Trial trial = {std::move(refusals), {}};
  for (const SourceTensor& tensor : graph.tensors) trial.is_constant.push_back(tensor.data.bytes.data() != nullptr);
  std::vector<bool> has_value = trial.is_constant;
  const auto is_constant = [&](int32_t tensor) { return tensor < 0 || trial.is_constant[tensor]; };

  Imported imported = {.format = "TFLite"};
  Context context(model, imported);
  Scope scope(context, graph, Builder(imported.module));
  for (size_t position = 0; position < graph.operators.size(); ++position) {
    const SourceOperator& op = graph.operators[position];
    std::string& refusal = trial.refusals[position];
    const size_t variables = imported.module.variables.size();
    if (refusal.empty()) refusal = try_operator(scope, op, has_value);
    if (!refusal.empty()) continue;
    // A random operator keeps a count of its runs.
    const bool is_fixed = std::ranges::all_of(op.inputs, is_constant) && variables == imported.module.variables.size();
    for (const int32_t tensor : op.outputs) {
      if (tensor < 0) continue;
      has_value[tensor] = true;
      trial.is_constant[tensor] = is_fixed;
    }
  }
  return trial;
}

Imported lower_part(const SourceModel& model, const Part& part, std::span<const Dims> dims) {
  const SourceGraph& graph = model.graphs.back();
  Imported imported = {.format = "TFLite"};
  Module& module = imported.module;
  Context context(model, imported);
  Scope scope(context, graph, Builder(module));
  for (size_t index = 0; index < part.inputs.size(); ++index) {
    const int32_t tensor = part.inputs[index];
    scope.feed(tensor, scope.b.input(encoding_of(graph.tensors[tensor]), dims[index]));
    module.inputs.emplace_back(port_of(graph, tensor)).dims = dims[index];
  }
  for (const size_t position : part.operators) scope.lower_operator(position);
  for (const int32_t tensor : part.outputs) {
    module.graphs[0].outputs.push_back(scope.value(tensor));
    module.outputs.push_back(port_of(graph, tensor));
  }
  return imported;
}

}  // namespace thimble::tflite
