// Lowerings to elementwise operators and reductions.
//
// The normalizations work on a quantized input in float32, and give float32: cast the result.
#pragma once

#include "graph/builder.h"

namespace thimble::lower {

// x itself, unless it is quantized.
Value dequantized(Builder& b, Value x);

Value add_n(Builder& b, const Values& terms);
// x / max(sqrt(sum(x^2)), epsilon) along the axis.
Value l2_normalize(Builder& b, Value x, int axis, float epsilon);
// x / (bias + alpha * s)^beta, where s sums x^2 over the channels (the last axis) within `radius`, and over
// one more after them if it `reaches_further`.
Value local_response_normalize(Builder& b, Value x, int radius, float bias, float alpha, float beta,
                               bool reaches_further = false);
// (x - mean) * scale / sqrt(variance + epsilon) + offset, as one multiply and one add. The four are vectors along the
// axis; `scale` and `offset` may be absent. An axis other than -1 needs the rank.
Value batch_normalize(Builder& b, Value x, Value scale, Value offset, Value mean, Value variance, float epsilon,
                      int axis = -1);
// TensorFlow's FakeQuant, whose range is nudged so that zero is a step. The bounds broadcast to x.
Value fake_quantize(Builder& b, Value x, Value low, Value high, int bits, bool narrow_range);

// SegmentReduce over as many segments as the highest id needs; one with no slice gives 0.
Value sorted_segment_reduce(Builder& b, ReduceFn function, Value x, Value ids);
// SegmentReduce where a segment with no slice gives the function's identity, or the furthest finite value.
Value unsorted_segment_reduce(Builder& b, ReduceFn function, Value x, Value ids, Value count);

}  // namespace thimble::lower
