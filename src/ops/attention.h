// Attention(q [..., L, D], k [..., S, D], v [..., S, E], mask?): softmax(q * k' * scale + mask) * v, as [..., L, E].
//
// The leading axes broadcast, and the mask broadcasts to [..., L, S]. A bool mask hides the keys where it is false.
#pragma once

#include "ops/op.h"

namespace thimble {

enum AttentionOperand : uint8_t { kQueries, kKeys, kValues, kAttentionMask, kAttentionOutput, kAttentionOperands };

struct AttentionAttrs {
  float scale = 1;
  int32_t causal = 0;             // query i sees keys 0 to i
  int32_t blind_rows_zero = 0;    // a query that sees no key gives zeros rather than NaN
  uint32_t heads_after_rows = 0;  // for each AttentionOperand, a bit to say that it is [..., rows, heads, columns]
};

// Where the elements of one operand's matrices are. A stride is 0 along an axis that is broadcast.
struct MatrixStrides {
  Shape batch;
  int64_t row = 0;
  int64_t column = 0;
};

struct AttentionGeometry {
  Shape batch;
  int queries = 0;
  int keys = 0;
  int depth = 0;
  int value_depth = 0;
  Shape output;
  MatrixStrides strides[kAttentionOperands];
};

Status settle_attention(const Node& node, AttentionGeometry& geometry);

}  // namespace thimble
