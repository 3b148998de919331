// Convolution and pooling over [N, D, H, W, C], as their 2-D operators, and windows as tensors.
#pragma once

#include <array>

#include "graph/builder.h"
#include "ops/pool.h"

namespace thimble::lower {

struct Window3d {
  Padding padding = Padding::kExplicit;
  WindowAxis z = {};
  WindowAxis y = {};
  WindowAxis x = {};
};

// The filter is [KD, KH, KW, C / groups, O], and the bias may be absent.
Value conv3d(Builder& b, Value x, Value filter, Value bias, const Window3d& window, int32_t groups = 1);
// The filter is [KD, KH, KW, O, C / groups], and `size` is the output's depth, height and width.
Value transpose_conv3d(Builder& b, Value x, Value filter, Value bias, Value size, const Window3d& window,
                       int32_t groups = 1);
// The flags are those of PoolAttrs.
Value pool3d(Builder& b, Value x, PoolFn function, const std::array<int32_t, 3>& size, const Window3d& window,
             bool round_up = false, bool count_padding = false);

// Replaces an axis with two: the window's place, and its taps. Padding is `outside`, by default zero. Needs the rank.
Value sliding_windows(Builder& b, Value x, int axis, int64_t taps, Padding padding, const WindowAxis& window,
                      Value outside = Value::kAbsent);

}  // namespace thimble::lower
