// Operators that only move elements. They take any type; data inputs and outputs have the same encoding.
// Sizes, axes and indices are tensors of any plain integer type. A negative axis counts from the end.
//
// Shape(x): x's dimensions, in the output's integer type.
// Reshape(x, shape): one dimension may be -1.
// Squeeze(x, axes?): drops those axes, or every axis of size 1.
// Unsqueeze(x, axes): inserts axes of size 1, numbered as in the output.
// Reinterpret(x): the same bits as the output's type and quantization. The element sizes are equal.
// Bitcast(x): the same bytes as the output's type. A smaller element adds a last axis and a larger one takes it away,
//   so complex64 [...] is float32 [..., 2].
// Transpose(x, permutation?): reverses the axes by default. An axis that has its own scales takes them along.
// Broadcast(x, shape): to the broadcast of both shapes; with a scalar x, a fill.
// Slice(x, begin, end, steps?, axes?): Python's x[begin:end:step] on the listed axes, by default the first ones.
// Split(x, sizes?): into its outputs, equally by default. One size may be -1.
// Concat(x...).
// Pad(x, amounts [rank, 2], value?): a negative amount crops. The default value is zero (the zero point; "").
// Gather(x, indices): x.shape[:axis] + indices.shape[batch_dims:] + x.shape[axis + 1:]. A negative index counts from
//   the end.
#pragma once

#include <cstdint>

namespace thimble {

struct ReshapeAttrs {
  int32_t zero_keeps_dim = 0;  // a 0 in `shape` stands for x's dimension at that place
};

// What Python's [begin:end:step] picks from an axis. The step is not 0.
struct SliceRange {
  SliceRange(int64_t size, int64_t begin, int64_t end, int64_t given_step);

  int64_t first = 0;
  int64_t count = 0;
  int64_t step = 1;
};

// For Split and Concat.
struct AxisAttrs {
  int32_t axis = 0;
};

enum class PadMode : int32_t { kConstant, kReflect, kSymmetric, kEdge, kWrap, kCount };

struct PadAttrs {
  PadMode mode = PadMode::kConstant;
};

struct GatherAttrs {
  int32_t axis = 0;
  int32_t batch_dims = 0;
};

}  // namespace thimble
