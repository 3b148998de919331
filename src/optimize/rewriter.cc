#include "optimize/rewriter.h"

#include <unordered_map>

#include "optimize/passes.h"

namespace thimble {

void Rewriter::count_readings(const Values& values) {
  readings_.resize(graph().values.size());
  for (const Value value : values) {
    if (value != Value::kAbsent) ++readings_[static_cast<size_t>(value)];
  }
}

void Rewriter::apply(Rule rule) {
  std::vector<GraphNode> nodes = std::exchange(graph().nodes, {});
  readings_.clear();
  for (const GraphNode& node : nodes) count_readings(node.inputs);
  count_readings(graph().outputs);

  std::unordered_map<Value, Value> replacements;
  const auto replace = [&](Values& values) {
    for (Value& value : values) {
      if (const auto found = replacements.find(value); found != replacements.end()) value = found->second;
    }
  };
  for (GraphNode& node : nodes) {
    replace(node.inputs);
    set_name(node.name);
    const size_t first_added = graph().nodes.size();
    const Value replacement = node.outputs.size() == 1 ? rule(*this, node) : Value::kAbsent;
    readings_.resize(graph().values.size());
    for (size_t index = first_added; index < graph().nodes.size(); ++index) count_readings(graph().nodes[index].inputs);
    if (replacement == Value::kAbsent) {
      for (const Value output : node.outputs) graph()[output].producer = static_cast<int32_t>(graph().nodes.size());
      graph().nodes.push_back(std::move(node));
      continue;
    }
    const Value replaced = node.outputs[0];
    replacements[replaced] = replacement;
    readings_[static_cast<size_t>(replacement)] += readings_[static_cast<size_t>(replaced)];
    if (const std::optional<Dims>& dims = info(replaced).dims) assume_dims(replacement, *dims);
  }
  replace(graph().outputs);
  remove_dead_nodes(graph());
}

std::optional<GraphNode> Rewriter::made_by(Value value, Op op) const {
  const GraphNode* node = graph().producer(value);
  return node != nullptr && node->op == op ? std::optional(*node) : std::nullopt;
}

Value Rewriter::emit_again(const GraphNode& node, const Encoding& output) {
  set_name(node.name);
  return emit(node.op, node.attr_words, node.inputs, output);
}

}  // namespace thimble
