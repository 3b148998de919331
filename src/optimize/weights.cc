// Lays float weights out as the panels that tuned kernels read, so that they are used where they lie in the file.
#include <map>

#include "ops/conv.h"
#include "optimize/passes.h"

namespace thimble {
namespace {

// With fewer outputs, a panel would be mostly padding. Those are packed when the model is planned.
constexpr int64_t kMinOutputs = kPanelWidth / 2;

ValueInfo as_panels(const ValueInfo& plain) {
  const Shape shape(*plain.dims);
  const int64_t depth = shape.product(1, shape.rank());
  const float* from = plain.constant->as<float>().data();
  std::vector<float> panels(static_cast<size_t>(stored_elements(Layout::kPanels, shape)));
  for (int64_t first = 0; first < shape[0]; first += kPanelWidth) {
    const int64_t end = std::min(first + kPanelWidth, shape[0]);
    for (int64_t k = 0; k < depth; ++k) {
      float* to = &panels[weight_offset(Layout::kPanels, depth, first, k)];
      for (int64_t output = first; output < end; ++output) *to++ = from[output * depth + k];
    }
  }
  return {plain.encoding, plain.dims, Constant::own(std::move(panels)), Layout::kPanels};
}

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
    if (is_new) entry->second = graph.add(as_panels(weights));
    node.inputs[1] = entry->second;
  }
  remove_dead_nodes(graph);
}

}  // namespace thimble
