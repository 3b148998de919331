// MatMul(a [..., M, K], b [..., K, N]): [..., M, N]. The leading axes broadcast.
//
// Types follow the rules of conv.h, with b as the filter; the 8-bit rule needs b to have one scale.
#pragma once

#include "ops/op.h"

namespace thimble {

// Each swaps the last two axes of that input first.
struct MatMulAttrs {
  int32_t transpose_a = 0;
  int32_t transpose_b = 0;
};

struct MatMulGeometry {
  int rows = 0;
  int columns = 0;
  int depth = 0;
  Shape batch;
  // Along the batch axes, in whole matrices; for strided_offset.
  Shape a_strides;
  Shape b_strides;
};

Status settle_matmul(const Node& node, MatMulGeometry& geometry);

}  // namespace thimble
