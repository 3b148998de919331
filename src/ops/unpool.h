// Where a max pool's winners were, and putting values back there. Both take PoolAttrs, and all tensors are float32.
//
// PoolTaps(x [N, H, W, C]): for each output of Pool, the first tap that holds the maximum, counted along the window's
//   rows.
// Unpool(x, taps): [N, H * height, W * width, C], zero but for each element of x at the tap of its window that `taps`
//   names. Fractions of a tap are dropped, and a tap outside the window or the output is an error.
#pragma once

#include "ops/pool.h"

namespace thimble {

// Each Sweep is of the pool that is undone, so its input is the node's output.
Status settle_unpool(const Node& node, Sweep& y, Sweep& x);

}  // namespace thimble
