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
  // One of an output's weights, as the real value that it stands for.
  float real_weight(int output, int k) const {
    const int64_t index = weight_offset(layout(), geometry.depth(), output, k);
    return node->input(1).type == DType::kFloat32 ? static_cast<const float*>(filter)[index]
                                                  : decoded_weight(output, index);
  }
  float decoded_weight(int output, int64_t index) const;
  const uint8_t* byte_weight(int output, int k) const {
    return static_cast<const uint8_t*>(filter) + weight_offset(layout(), geometry.depth(), output, k);
  }
  Layout layout() const { return node->input(1).layout; }

  const Node* node = nullptr;
  ConvGeometry geometry;
  const void* filter = nullptr;  // [outputs, depth], encoded like the node's
  ByteCode filter_code;          // 8-bit
  bool fuses = true;             // with the nodes that follow
  uint64_t variant = 0;          // tells apart what different tasks derive from one filter; the low byte is free
};

// The forms that weights are derived in.
enum WeightForm : uint8_t {
  kFloatPanels,
  kHalfPanels,
  kPairPanels,
  kSplitPairPanels,
  kBytePanels,
  kMatrixPanels,
  kWinogradPanels,
  kWeightSums,
  kFloatDepthwise,
  kPairDepthwise,
  kByteDepthwise,
  kUntransposed,
  kWidened,
  kSegmentPerTap = 0x80,
};

// Sets the layer's geometry and epilogue, and lists the nodes that it covers.
Status plan_weighted_f32(Planner& planner, const ConvTask& task, WeightedLayer& layer, Fused& fused);
Status plan_weighted_q8(Planner& planner, const ConvTask& task, WeightedLayer& layer, Fused& fused);

// Writes byte or half `index` of a word.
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
using MakeConv = Status (*)(Planner&, const ConvTask&, ConvLayer*&, Fused&);
Status make_conv_f32(Planner& planner, const ConvTask& task, ConvLayer*& layer, Fused& fused);
Status make_conv_f16(Planner& planner, const ConvTask& task, ConvLayer*& layer, Fused& fused);
Status make_conv_q8(Planner& planner, const ConvTask& task, ConvLayer*& layer, Fused& fused);
// make_conv_f16, if this library holds it. kernel_list.cc has this.
MakeConv held_half_conv();

}  // namespace thimble::cpu
