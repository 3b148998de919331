// What the convolution kernels are given.
//
// Float and 8-bit kernels are the same code on 32-bit words. A float word is one number. An 8-bit kernel's word holds
// the two or four numbers that one lane of the CPU's dot-product instruction takes, and it stages its input that way.
#pragma once

#include "backends/cpu/layer.h"

namespace thimble::cpu {

// How words hold numbers.
struct WordFormat {
  int depth;           // 1 float, 4 bytes, or 2 halves: float16s, or int16s that have their zero points taken off
  uint8_t offset = 0;  // with bytes, 0 if activations are unsigned and 0x80 if signed; weights are signed
  // In a dense layer's weights, each run of this many channels has the first halves of its words, and then the second.
  uint8_t split = 1;
  uint8_t words = 1;  // that a dense kernel takes at a step; a channel's are adjacent
};

inline constexpr WordFormat kFloatFormat = {.depth = 1};
inline constexpr WordFormat kHalfFormat = {.depth = 2, .split = 8};

constexpr WordFormat dot_format([[maybe_unused]] Isa isa) {
#if defined(__x86_64__)
  if (isa == Isa::kAvxVnni || isa == Isa::kAvx512Vnni) return {.depth = 4};
#elif defined(__aarch64__)
  if (isa == Isa::kNeonDot) return {.depth = 4, .offset = 0x80};
  if (isa == Isa::kNeonMatrix) return {.depth = 4, .offset = 0x80, .words = 2};
#endif
#if defined(__aarch64__) || defined(__arm__)
  if (isa == Isa::kNeon) return {.depth = 2, .split = 4};
#endif
  return {.depth = 2};
}

// The fewest output channels that a dense kernel works on at once.
constexpr int narrowest_tile([[maybe_unused]] Isa isa) {
#if defined(__x86_64__)
  if (isa >= Isa::kAvx512) return 16;
#endif
  return 8;
}

// What happens to a sum on its way to memory, in the order of these fields. Arrays have one entry for each channel.
struct Epilogue {
  const void* bias = nullptr;     // float or int32: the sum starts from it
  const float* scales = nullptr;  // 8-bit: to output steps
  bool clamps = false;            // 8-bit always does
  bool only_saturates = false;    // the bounds are int8's own, and no sum scales past an int32
  Bounds bounds;

  void* const* residual = nullptr;  // where the address of an image to add is kept
  int residual_channels = 0;        // it counts as zero in the rest
  ByteCode residual_code;
  float own_scale = 0;  // 8-bit: as in QuantizedBinary
  float residual_scale = 0;
  bool clamps_sum = false;
  Bounds sum_bounds;

  const float* slopes = nullptr;  // float: PReLU
  bool hard_swish = false;
};

struct WeightedLayer : Layer {
  const std::byte* weights = nullptr;
  Epilogue epilogue;
  ByteCode input_code;
  int padded_width = 0;  // of staged rows
};

// A matrix product whose rows are windows of the input. The weights are [group, panel, segment, word, kPanelWidth].
struct ConvLayer : WeightedLayer {
  static constexpr int kFewestBlockTiles = 12;
  static constexpr int kMostBlockTiles = 32;

  int groups = 1;
  int group_inputs = 0;
  int group_outputs = 0;
  // A window is some runs of adjacent elements.
  std::span<size_t> segments;  // their distances in bytes from the window's start
  int segment_length = 0;
  int segment_words = 0;
  // If not 0, the input is copied with its padding, for this many output rows at a time.
  int staged_rows = 0;
  // Pixels are taken in blocks of up to this many tiles, whose windows stay in the cache while all the panels go by.
  int block_tiles = kFewestBlockTiles;
  // 8-bit: every weight is this much more than the stored one.
  int32_t weight_excess = 0;
};

// The weights are [part, plane, x tap, channel] words, with the channels rounded up to kChannelGranule. A plane is one
// y tap in float, and WordFormat::depth of them in 8-bit. A weight too large for a byte is the sum of several parts.
struct DepthwiseLayer : WeightedLayer {
  static constexpr int kRowsAtOnce = 8;

  // The scratch starts with the addresses of input rows. Any staged planes follow.
  size_t pointer_bytes() const { return round_up<size_t>(sizeof(void*) * kRowsAtOnce * parts * planes, 64); }

  int planes = 0;
  int parts = 1;
  const std::byte* zero_row = nullptr;  // an input row of real zeros
};

// Winograd's F(4x4, 3x3), which takes 36 multiplies for a tile of 16 outputs instead of 144. A block of tiles is
// transformed into the scratch, multiplied there as a row of pixels with a group for each point, and transformed back.
struct WinogradLayer : WeightedLayer {
  static constexpr int kOutputs = 4;  // along each side of a tile
  static constexpr int kInputs = 6;
  static constexpr int kPoints = kInputs * kInputs;
  // The points on each axis are 0, plus and minus each of these, and infinity. The usual 1 and 2 lose more precision.
  static constexpr float kNear = 0.625F;
  static constexpr float kFar = 1.5F;

  ConvLayer product;  // a block's; each group's channels are rounded up to kChannelGranule
};

// A kernel may write or read this far past what it stages.
inline constexpr size_t kStagingSlack = 320;

THIMBLE_PER_ISA(conv_f32, void(const Layer&, const Band&))
THIMBLE_PER_ISA(winograd_f32, void(const Layer&, const Band&))
THIMBLE_PER_DOT_ISA(conv_q8, void(const Layer&, const Band&))
THIMBLE_PER_ISA(depthwise_f32, void(const Layer&, const Band&))
THIMBLE_PER_DOT_ISA(depthwise_q8, void(const Layer&, const Band&))
#if defined(__aarch64__)
namespace neondot {
conv_f32_function conv_f16;
}
#endif

}  // namespace thimble::cpu
