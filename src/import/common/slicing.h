// Lowerings that pick elements out of a tensor, or put them in.
#pragma once

#include "graph/builder.h"
#include "ops/indexing.h"

namespace thimble::lower {

// TensorFlow's masks: bit i speaks of entry i of the bounds.
struct SliceMasks {
  uint32_t begin = 0;
  uint32_t end = 0;
  uint32_t ellipsis = 0;
  uint32_t new_axis = 0;
  uint32_t shrink_axis = 0;
};

// The bounds' length must be known, but x's rank need not be.
Value strided_slice(Builder& b, Value x, Value begin, Value end, Value strides, const SliceMasks& masks);
// x with that slice replaced by `values`, which broadcast to it.
Value strided_slice_update(Builder& b, Value x, Value begin, Value end, Value strides, const SliceMasks& masks,
                           Value values);
// A size of -1 takes all that is left.
Value slice_by_size(Builder& b, Value x, Value begin, Value size);
// x with `update` written at `start`, which is first moved so that the update fits.
Value dynamic_update_slice(Builder& b, Value x, Value update, Value start);

Value reverse(Builder& b, Value x, Value axes);
// Reverses the first lengths[i] steps of batch entry i. Needs the rank.
Value reverse_sequence(Builder& b, Value x, Value lengths, int sequence_axis, int batch_axis);
// Moves elements forward along each axis, with those at the end coming round. Their number must be known.
Value roll(Builder& b, Value x, Value shifts, Value axes);

// Select, where the condition lines up with the leading axes rather than the last.
Value select_leading(Builder& b, Value condition, Value if_true, Value if_false);
// A new axis of size `depth`, with `on` at each index and `off` elsewhere. The axis is numbered as in the result.
Value one_hot(Builder& b, Value indices, Value depth, Value on, Value off, int axis);
// The updates summed into zeros of this shape.
Value scatter_nd(Builder& b, Value indices, Value updates, Value shape);
// x with x[indices] changed, for indices of any shape into axis 0.
Value scatter_rows(Builder& b, ScatterFn function, Value x, Value indices, Value updates);
// The reverse of GatherElements: each index stands in for its update's own coordinate on the axis. The updates
// broadcast to the indices. Needs the rank.
Value scatter_elements(Builder& b, ScatterFn function, Value x, Value indices, Value updates, int axis);
// The indices are [], [N] or [N, rank], and the values [] or [N].
Value sparse_to_dense(Builder& b, Value indices, Value shape, Value values, Value background);

}  // namespace thimble::lower
