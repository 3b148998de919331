// What the kernels of Normalize are given.
#pragma once

#include "backends/cpu/layer.h"

namespace thimble::cpu {

// Some rows of channels.
struct NormRows {
  const float* input = nullptr;
  float* output = nullptr;
  size_t count = 0;
  size_t channels = 0;
  const float* scale = nullptr;
  const float* bias = nullptr;
  Bounds bounds;
  float epsilon = 0;
  bool is_centered = true;
};

// By each row's own statistics.
THIMBLE_PER_ISA(normalize_rows, void(const NormRows&))
// Each channel's mean, and its sum of squared distances from that. Both are written in whole vectors.
THIMBLE_PER_ISA(measure_channels, void(const NormRows&, float* means, float* squares))
// Takes a mean from each channel, and then applies the scale and bias.
THIMBLE_PER_ISA(normalize_channels, void(const NormRows&, const float* means))

}  // namespace thimble::cpu
