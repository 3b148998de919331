// What the planners of Conv, TransposeConv and FullyConnected share.
#pragma once

#include "backends/cpu/chain.h"
#include "backends/cpu/conv_layers.h"
#include "ops/conv.h"

namespace thimble::cpu {

// Whether the node has these numbers, and weights and a bias that tuned kernels can prepare.
bool has_tuned_weights(const Node& node, Numbers numbers);

// A convolution to plan. It is the node's own, unless that is transposed.
struct ConvTask {
  Status settle(const Node& given);

  // Output channels repeat the node's, if there are more.
  int node_channel(int output) const { return output % static_cast<int>(node->input(1).shape[0]); }
  // One output's weights, less their zero point; floats are scaled too.
  float real_weight(int output, int k) const;
  int32_t integer_weight(int output, int k) const {
    return (filter_bytes()[static_cast<size_t>(output) * geometry.depth() + k] ^ filter_code.flip) - filter_code.zero;
  }
  const uint8_t* filter_bytes() const { return static_cast<const uint8_t*>(filter); }

  const Node* node = nullptr;
  ConvGeometry geometry;
  const void* filter = nullptr;  // [outputs, depth], encoded like the node's
  ByteCode filter_code;          // 8-bit
  bool fuses = true;             // with the nodes that follow
  uint64_t variant = 0;          // tells apart what different tasks derive from one filter; the low byte is free
};

// The forms that weights are derived in.
enum WeightForm : uint8_t {
  kFloatPanels = 0x10,
  kFloatDepthwise = 0x20,
  kDotPanels = 0x30,  // these two take DotFormat::depth in their low bits
  kDotDepthwise = 0x40,
  kUntransposed = 0x50,
  kWinogradPanels = 0x60,
  kWidened = 0x70,
  kSegmentPerTap = 0x08,
  kSplitPairs = 0x01,
};

// Sets the layer's geometry and epilogue, and lists the nodes that it covers. `weight_sums` has each output's sum of
// integer_weight.
Status plan_weighted_f32(Planner& planner, const ConvTask& task, WeightedLayer& layer, Fused& fused);
Status plan_weighted_q8(Planner& planner, const ConvTask& task, const int32_t* weight_sums, WeightedLayer& layer,
                        Fused& fused);

// Writes 8-bit weight `index` of a word.
inline void put_weight(std::byte* word, int depth, int index, int32_t weight) {
  if (depth == 4) {
    word[index] = static_cast<std::byte>(weight);
  } else {
    reinterpret_cast<int16_t*>(word)[index] = static_cast<int16_t>(weight);
  }
}

// Changes a Conv's task to one that gives the same image sooner, if it has few outputs.
Status widen_if_narrow(Planner& planner, ConvTask& task);

// A dense or grouped convolution, as a layer that is yet to be added.
Status make_conv_f32(Planner& planner, const ConvTask& task, ConvLayer*& layer, Fused& fused);
Status make_conv_q8(Planner& planner, const ConvTask& task, ConvLayer*& layer, Fused& fused);

}  // namespace thimble::cpu
