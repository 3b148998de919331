// Has float weights written as the panels that tuned kernels read, so that they are used where they lie in the file.
#include <map>

#include "ops/conv.h"
#include "optimize/passes.h"

namespace thimble {
namespace {

// With fewer outputs, a panel would be mostly padding. Those are packed when the model is planned.
constexpr int64_t kMinOutputs = kPanelWidth / 2;

}  // namespace

void pack_weights(Graph& graph) {
  std::map<Value, Value> packed;
  for (GraphNode& node : graph.nodes) {
    if (!traits(node.op).has(kHasWeights) || (node.op == Op::kConv && node.attrs<ConvAttrs>().groups != 1)) continue;
    const ValueInfo& weights = graph[node.inputs[1]];
    if (!weights.constant || weights.encoding.type != DType::kFloat32 || weights.layout != Layout::kPlain ||
        weights.dims->size() < 2 || weights.dims->front() < kMinOutputs) {
      continue;
    }
    const auto [entry, is_new] = packed.try_emplace(node.inputs[1]);
    if (is_new) entry->second = graph.add({weights.encoding, weights.dims, weights.constant, Layout::kPanels});
    node.inputs[1] = entry->second;
  }
  remove_dead_nodes(graph);
}

}  // namespace thimble
