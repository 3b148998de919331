// Lowerings that rearrange whole tensors. Images are channels-last.
#pragma once

#include "graph/builder.h"

namespace thimble::lower {

// Joins along a new axis, which is numbered as in the result; and the reverse.
Value pack(Builder& b, const Values& parts, int axis);
Values unpack(Builder& b, Value x, int count, int axis);
// Equally if `sizes` is absent.
Values split(Builder& b, Value x, int count, int axis, Value sizes = Value::kAbsent);
// The number of multiples, or the rank, must be known.
Value tile(Builder& b, Value x, Value multiples);
// Adds `value`, by default zero, on one axis. The amounts are single numbers, and crop if negative. Needs the rank.
Value pad_axis(Builder& b, Value x, int axis, Value before, Value after, Value value = Value::kAbsent);
// Adds nothing if the order is the same.
Value permute(Builder& b, Value x, const Dims& order);
// Needs the rank.
Value move_axis(Builder& b, Value x, int from, int to);

// A block's channels are ordered (row, column, channel), as in TensorFlow.
Value depth_to_space(Builder& b, Value x, int64_t block);
Value space_to_depth(Builder& b, Value x, int64_t block);
// `block` has one entry for each spatial axis, and `paddings` and `crops` two. Its length must be known.
Value space_to_batch(Builder& b, Value x, Value block, Value paddings);
Value batch_to_space(Builder& b, Value x, Value block, Value crops);

}  // namespace thimble::lower
