#include "import/torch/exported/gaps.h"

namespace thimble::torch::exported {

// A gap is a node with no operator, whose one attribute is its number.
Values Gaps::add(Builder& b, Gap gap, Values inputs, const std::vector<ValueInfo>& results) {
  GraphNode node = {Op::kCount, gap.name, {static_cast<uint32_t>(gaps_.size())}, std::move(inputs), {}};
  for (const ValueInfo& result : results) node.outputs.push_back(b.graph().add(result));
  if (b.index() != 0 || results.empty()) certain_.push_back(gaps_.size());
  gaps_.push_back(std::move(gap));
  return b.graph().nodes.emplace_back(std::move(node)).outputs;
}

std::vector<Gap> Gaps::settle(Graph& graph, bool all) const {
  const auto any_of = [](const Values& values, const std::vector<bool>& marks) {
    return std::ranges::any_of(values,
                               [&](Value one) { return one != Value::kAbsent && marks[static_cast<size_t>(one)]; });
  };
  const auto mark = [](const Values& values, std::vector<bool>& marks) {
    for (const Value one : values) {
      if (one != Value::kAbsent) marks[static_cast<size_t>(one)] = true;
    }
  };

  std::vector<bool> matters(gaps_.size());
  for (const size_t index : certain_) matters[index] = true;
  std::vector<bool> is_needed(graph.values.size());
  mark(graph.outputs, is_needed);
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    if (!all && !any_of(node->outputs, is_needed)) continue;
    mark(node->inputs, is_needed);
    if (node->op == Op::kCount) matters[node->attr_words[0]] = true;
  }

  std::vector<bool> is_missing(graph.values.size());
  for (GraphNode& node : graph.nodes) {
    if (any_of(node.inputs, is_missing)) node.op = Op::kCount;
    if (node.op == Op::kCount) mark(node.outputs, is_missing);
  }
  std::erase_if(graph.nodes, [](const GraphNode& node) { return node.op == Op::kCount; });
  graph.relink();

  std::vector<Gap> found;
  for (size_t index = 0; index < gaps_.size(); ++index) {
    if (matters[index]) found.push_back(gaps_[index]);
  }
  return found;
}

}  // namespace thimble::torch::exported
