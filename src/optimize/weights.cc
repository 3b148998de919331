// Has weights written as the panels that tuned kernels read, so that they are used where they lie in the file.
#include <map>

#include "ops/conv.h"
#include "optimize/passes.h"

namespace thimble {
namespace {

// With fewer outputs, a panel would be mostly padding. Those are packed when the model is planned.
constexpr int64_t kMinOutputs = kPanelWidth / 2;

// The same values as int8, which is what dot products take.
ValueInfo as_signed(ValueInfo weights) {
  const std::span<const uint8_t> bytes = weights.constant->as<uint8_t>();
  std::vector<uint8_t> flipped(bytes.begin(), bytes.end());
  for (uint8_t& byte : flipped) byte ^= 0x80;
  weights.constant = Constant::own(std::move(flipped));
  weights.encoding.type = DType::kInt8;
  for (int32_t& zero_point : weights.encoding.zero_points) zero_point -= 0x80;
  return weights;
}

}  // namespace

void pack_weights(Graph& graph) {
  std::map<Value, Value> packed;
  for (GraphNode& node : graph.nodes) {
    if (!traits(node.op).has(kHasWeights) || (node.op == Op::kConv && node.attrs<ConvAttrs>().groups != 1)) continue;
    const ValueInfo& weights = graph[node.inputs[1]];
    if (!weights.constant || weights.layout != Layout::kPlain || weights.dims->size() < 2 ||
        weights.dims->front() < kMinOutputs) {
      continue;
    }
    const bool is_unsigned = weights.encoding.type == DType::kUInt8 && weights.encoding.is_quantized();
    const Layout layout = panel_layout(is_unsigned ? DType::kInt8 : weights.encoding.type, weights.dims->back());
    if (layout == Layout::kPlain) continue;
    const auto [entry, is_new] = packed.try_emplace(node.inputs[1]);
    if (is_new) {
      const ValueInfo laid_out = {weights.encoding, weights.dims, weights.constant, layout};
      entry->second = graph.add(is_unsigned ? as_signed(laid_out) : laid_out);
    }
    node.inputs[1] = entry->second;
  }
  remove_dead_nodes(graph);
}

}  // namespace thimble
