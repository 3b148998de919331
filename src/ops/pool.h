// Pool(x [N, H, W, C]): [N, OH, OW, C]. Padding never wins a maximum.
//
// An 8-bit average sums the values less their zero point, and multiplies by average_multiplier for the Requantizer.
#pragma once

#include "ops/elements.h"
#include "ops/op.h"
#include "ops/window.h"

namespace thimble {

enum class PoolFn : int32_t { kMax, kAverage, kCount };

struct PoolAttrs {
  PoolFn function = PoolFn::kMax;
  int32_t height = 1;
  int32_t width = 1;
  Window window = {};
  int32_t round_up = 0;       // "ceil mode"
  int32_t count_padding = 0;  // an average counts the padding, though never what round_up hangs over it
  Clamp clamp = {};
};

Status settle_pool(const Node& node, Sweep& y, Sweep& x);

// One axis's factor of an average's divisor; at least 1.
int averaged_taps(const Sweep& sweep, int out, bool count_padding);

inline float average_multiplier(const Tensor& input, const Tensor& output, int64_t count) {
  return input.quantization.scale() / (output.quantization.scale() * static_cast<float>(count));
}

}  // namespace thimble
