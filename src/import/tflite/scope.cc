#include "import/tflite/scope.h"

#include "graph/quota.h"
#include "import/tflite/lowering.h"
#include "import/tflite/mappings/registered.h"
#include "import/tflite/operators.h"
#include "ops/control.h"

namespace thimble::tflite {
namespace {

constexpr size_t kMaxCallDepth = 64;
constexpr int64_t kMaxLowerings = 256;  // of the whole model's worth of operators and tensors
constexpr int64_t kAlwaysAllowedWork = 1 << 20;

int64_t work_of(const SourceGraph& graph) { return 1 + std::ssize(graph.operators) + std::ssize(graph.tensors); }

// TFLite's nodes have no names of their own.
std::string node_name(const SourceGraph& graph, const SourceOperator& op, size_t position) {
  const bool has_output = !op.outputs.empty() && op.outputs[0] >= 0;
  const std::string_view name = has_output ? graph.tensors[op.outputs[0]].name : "";
  return name.empty() ? "#" + std::to_string(position) : std::string(name);
}

// Float results are quantized. Integers keep their bits, as in LiteRT's operators that only move data.
Value as_declared(Builder& b, Value result, const SourceTensor& tensor) {
  if (is_opaque(tensor)) return result;
  const Encoding declared = encoding_of(tensor);
  Value value = b.type(result) == declared.type ? reinterpret(b, result, declared) : b.cast(result, declared);
  if (const int bits = packed_bits(tensor.type)) {
    const auto count = static_cast<float>(1 << bits);
    const float lowest = is_unsigned(declared.type) ? 0 : -count / 2;
    value = reinterpret(b, b.clamp(reinterpret(b, value, declared.type), lowest, lowest + count - 1), declared);
  }
  if (const std::optional<Dims> dims = rank_only(tensor); dims && !b.has_rank(value)) b.assume_dims(value, *dims);
  return value;
}

}  // namespace

Context::Context(const SourceModel& source, Imported& result) : model(source), imported(result) {
  for (const SourceGraph& graph : model.graphs) {
    work_left += kMaxLowerings * work_of(graph);
    has_resources |= std::ranges::count(graph.tensors, TensorType::kResource, &SourceTensor::type) != 0;
  }
  work_left = std::max(work_left, kAlwaysAllowedWork);
}

const SourceGraph& Context::graph(int32_t index) const {
  expect(index >= 0 && index < std::ssize(model.graphs), "there is no graph {} in a model of {}", index,
         model.graphs.size());
  return model.graphs[index];
}

Scope::Scope(Context& shared, const SourceGraph& graph, Builder builder)
    : context(shared),
      source(graph),
      b(std::move(builder)),
      values_(graph.tensors.size(), Value::kAbsent),
      is_selected_(graph.operators.size()) {
  context.work_left -= work_of(graph);
  Quota::spend(static_cast<uint64_t>(work_of(graph)));
  expect(std::ranges::count(context.callers, &graph) == 0, "a graph calls itself");
  expect(context.callers.size() < kMaxCallDepth && context.work_left >= 0, "graphs call each other too many times");
  context.callers.push_back(&graph);
}

bool Scope::touches_state(const SourceOperator& op) const {
  return op.outputs.empty() || (calls_graphs(op) && context.has_resources) ||
         std::ranges::any_of(op.inputs, [&](int32_t tensor) {
           return tensor >= 0 && source.tensors[tensor].type == TensorType::kResource;
         });
}

std::vector<bool> Scope::select(Operands outputs) {
  std::vector<bool> is_read(source.tensors.size());
  for (const int32_t tensor : outputs) is_read[tensor] = true;
  const auto is_wanted = [&](int32_t tensor) {
    return tensor >= 0 && is_read[tensor] && values_[tensor] == Value::kAbsent;
  };
  const auto is_wanted_state = [&](int32_t tensor) { return is_wanted(tensor) && source.tensors[tensor].is_variable; };
  // Once the outputs depend on any resource, whatever changes one counts, in this run or for the next.
  bool keeps_effects = context.callers.size() > 1 || outputs.empty();
  for (int pass = 0; pass < 2; ++pass) {
    for (size_t position = source.operators.size(); position-- > 0;) {
      const SourceOperator& op = source.operators[position];
      const bool is_needed = std::ranges::any_of(op.outputs, is_wanted) ||
                             std::ranges::any_of(op.inputs, is_wanted_state) || (keeps_effects && touches_state(op));
      if (!is_needed) continue;
      is_selected_[position] = true;
      keeps_effects = keeps_effects || touches_state(op);
      for (const int32_t tensor : op.inputs) {
        if (tensor >= 0) is_read[tensor] = true;
      }
    }
  }
  return is_read;
}

Values Scope::lower(Operands outputs) {
  for (size_t position = 0; position < source.operators.size(); ++position) {
    if (is_selected_[position]) lower_operator(position);
  }
  Values results;
  for (const int32_t tensor : outputs) results.push_back(value(tensor));
  return results;
}

Values Scope::call(const Values& arguments) {
  expect(arguments.size() == source.inputs.size(), "it passes {} values to a graph with {} inputs", arguments.size(),
         source.inputs.size());
  for (size_t index = 0; index < arguments.size(); ++index) feed(source.inputs[index], arguments[index]);
  select(source.outputs);
  return lower(source.outputs);
}

Value Scope::value(int32_t tensor) {
  if (values_[tensor] != Value::kAbsent) return values_[tensor];
  const SourceTensor& stored = source.tensors[tensor];
  if (stored.is_variable) {
    const Value state = b.emit(Op::kReadVariable, VariableAttrs{state_variable(stored)}, {}, encoding_of(stored));
    b.assume_dims(state, Dims(stored.shape.size(), kUnknownDim));
    return state;
  }
  const bool is_constant =
      !stored.data.bytes.empty() || stored.is_external || stored.sparsity || std::ranges::count(stored.shape, 0) != 0;
  expect(is_constant, "tensor \"{}\" has no data, and is neither an input nor the output of an earlier node",
         std::string(stored.name));
  return values_[tensor] = make_constant(b, source, stored);
}

void Scope::update(int32_t tensor, Value value) {
  const SourceTensor& stored = source.tensors[tensor];
  if (!stored.is_variable) return;
  if (values_[tensor] != Value::kAbsent) return feed(tensor, value);
  b.emit_many(Op::kWriteVariable, encode_attrs(VariableAttrs{state_variable(stored)}), {value}, {});
}

uint32_t Scope::state_variable(const SourceTensor& tensor) {
  if (!context.state_variables.contains(&tensor)) context.state_variables[&tensor] = b.variable(make_zeros(b, tensor));
  return context.state_variables[&tensor];
}

void Scope::apply(const SourceOperator& op) {
  const Lower registered = find_registered(b.module(), op);
  const Lower lower_node = registered != nullptr ? registered : find_lowering(op);
  if (lower_node == nullptr) throw Refusal{};
  Lowering node(*this, op);
  keep_results(op, lower_node(node));
}

void Scope::lower_operator(size_t position) {
  const SourceOperator& op = source.operators[position];
  Imported& imported = context.imported;
  const std::string name = node_name(source, op, position);
  const std::string kind = operator_name(op);
  ++imported.operators[kind];
  b.set_name(name);
  try {
    return apply(op);
  } catch (const Refusal& refusal) {
    imported.unsupported[refusal.what.empty() ? kind : kind + " with " + refusal.what].push_back(name);
  } catch (const Error& error) {
    // After an unsupported node, the fault may be its placeholder's.
    if (imported.unsupported.empty()) {
      if (std::string_view(error.what()).find('"' + name + "\": ") != std::string_view::npos) throw;
      throw Error(error.status().within("{} \"{}\"", kind, name));
    }
  }
  keep_placeholders(op);
}

void Scope::keep_results(const SourceOperator& op, const Values& results) {
  for (size_t index = 0; index < std::min(op.outputs.size(), results.size()); ++index) {
    const int32_t tensor = op.outputs[index];
    if (tensor < 0 || results[index] == Value::kAbsent || values_[tensor] != Value::kAbsent) continue;
    const Value result = as_declared(b, results[index], source.tensors[tensor]);
    source.tensors[tensor].is_variable ? update(tensor, result) : feed(tensor, result);
  }
}

void Scope::keep_placeholders(const SourceOperator& op) {
  for (const int32_t tensor : op.outputs) {
    if (tensor < 0) continue;
    ValueInfo placeholder = {.encoding = DType::kFloat32, .dims = rank_only(source.tensors[tensor])};
    try {
      placeholder.encoding = encoding_of(source.tensors[tensor]);
    } catch (const Refusal&) {  // NOLINT(bugprone-empty-catch): the node is on the list already
    }
    values_[tensor] = b.graph().add(std::move(placeholder));
  }
}

}  // namespace thimble::tflite
