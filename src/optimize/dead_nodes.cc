// Drops the nodes that no output or state depends on, and the constants that only they read.
#include "optimize/passes.h"

namespace thimble {

void remove_dead_nodes(Graph& graph) {
  std::vector<bool> is_needed(graph.values.size());
  const auto need = [&](const Values& values) {
    for (const Value value : values) {
      if (value != Value::kAbsent) is_needed[static_cast<size_t>(value)] = true;
    }
  };
  need(graph.outputs);
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    const bool is_read = std::any_of(node->outputs.begin(), node->outputs.end(),
                                     [&](Value output) { return is_needed[static_cast<size_t>(output)]; });
    if (is_read || traits(node->op).has(kStateful)) {
      need(node->inputs);
    } else {
      node->op = Op::kCount;
    }
  }
  std::erase_if(graph.nodes, [](const GraphNode& node) { return node.op == Op::kCount; });
  for (size_t index = 0; index < is_needed.size(); ++index) {
    if (!is_needed[index]) graph.values[index].constant.reset();
  }
  graph.relink();
}

}  // namespace thimble
