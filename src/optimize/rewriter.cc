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
  apply_wide([rule](Rewriter& rewriter, const GraphNode& node) {
    const Value replacement = node.outputs.size() == 1 ? rule(rewriter, node) : Value::kAbsent;
    return replacement == Value::kAbsent ? Values() : Values{replacement};
  });
}

void Rewriter::apply_wide(const WideRule& rule) {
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
    const Values results = rule(*this, node);
    readings_.resize(graph().values.size());
    for (size_t index = first_added; index < graph().nodes.size(); ++index) count_readings(graph().nodes[index].inputs);
    if (results.empty()) {
      for (const Value output : node.outputs) graph()[output].producer = static_cast<int32_t>(graph().nodes.size());
      graph().nodes.push_back(std::move(node));
      continue;
    }
    for (size_t place = 0; place < results.size(); ++place) {
      const Value replaced = node.outputs[place];
      replacements[replaced] = results[place];
      readings_[static_cast<size_t>(results[place])] += readings_[static_cast<size_t>(replaced)];
      if (const std::optional<Dims>& dims = info(replaced).dims) assume_dims(results[place], *dims);
    }
  }
  replace(graph().outputs);
  remove_dead_nodes(graph());
}

std::optional<GraphNode> Rewriter::made_by(Value value, Op op) const {
  const GraphNode* node = graph().producer(value);
  return node != nullptr && node->op == op ? std::optional(*node) : std::nullopt;
}

std::optional<float> Rewriter::lone_number(Value value) const {
  if (!is_constant(value) || type(value) != DType::kFloat32) return std::nullopt;
  const std::span<const float> numbers = info(value).constant->as<float>();
  return numbers.size() == 1 ? std::optional(numbers[0]) : std::nullopt;
}

Values Rewriter::emit_again(const GraphNode& node) {
  std::vector<Encoding> encodings;
  for (const Value output : node.outputs) encodings.push_back(encoding(output));
  set_name(node.name);
  return emit_many(node.op, node.attr_words, node.inputs, encodings);
}

Value Rewriter::emit_again(const GraphNode& node, const Encoding& output) {
  set_name(node.name);
  return emit(node.op, node.attr_words, node.inputs, output);
}

}  // namespace thimble
