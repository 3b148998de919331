#include "import/common/arithmetic.h"

#include "import/common/expression.h"
#include "import/common/shapes.h"
#include "ops/pool.h"

namespace thimble::lower {
namespace {

Value segment_reduce(Builder& b, const SegmentReduceAttrs& attrs, Value x, Value ids, Value count) {
  return b.emit(Op::kSegmentReduce, attrs, {x, ids, count});
}

}  // namespace

Value dequantized(Builder& b, Value x) { return b.encoding(x).is_quantized() ? b.cast(x, DType::kFloat32) : x; }

Value add_n(Builder& b, const Values& terms) {
  expect(!terms.empty(), "there is nothing to add");
  Value sum = terms[0];
  for (size_t index = 1; index < terms.size(); ++index) sum = b.add(sum, terms[index]);
  return sum;
}

Value l2_normalize(Builder& b, Value x, int axis, float epsilon) {
  const Expr real(b, dequantized(b, x));
  const Expr sum(b, b.reduce(ReduceFn::kSum, real.apply(UnaryFn::kSquare), b.ints({axis}), true));
  return real / sum.apply(UnaryFn::kSqrt).max(epsilon);
}

Value local_response_normalize(Builder& b, Value x, int radius, float bias, float alpha, float beta,
                               bool reaches_further) {
  expect(radius >= 0 && radius < (1 << 24), "a radius of {} is out of range", radius);
  const Expr real(b, dequantized(b, x));
  // With the channels as the width of an image, the sums are a pooling.
  const Value lines =
      b.reshape(real.apply(UnaryFn::kSquare), b.concat({b.ints({1, -1}), b.dim(x, -1), b.ints({1})}, 0));
  const int after = radius + (reaches_further ? 1 : 0);
  const PoolAttrs window = {.function = PoolFn::kAverage,
                            .width = radius + 1 + after,
                            .window = {.x = {.pad_before = radius, .pad_after = after}},
                            .count_padding = 1};
  const Expr mean(b, b.reshape(b.emit(Op::kPool, window, {lines}), b.shape(x)));
  return real * (mean * (static_cast<double>(alpha) * window.width) + bias).apply(BinaryFn::kPower, -beta);
}

Value batch_normalize(Builder& b, Value x, Value scale, Value offset, Value mean, Value variance, float epsilon,
                      int axis) {
  Expr factor = (Expr(b, dequantized(b, variance)) + epsilon).apply(UnaryFn::kRsqrt);
  if (scale != Value::kAbsent) factor = factor * scale;
  Expr shift = -(factor * mean);
  if (offset != Value::kAbsent) shift = shift + offset;
  const Dims later_axes = axis == -1 ? Dims() : iota(1, b.rank(x) - positive_axis(b, x, axis));
  return Expr(b, dequantized(b, x)) * b.unsqueeze(factor, later_axes) + b.unsqueeze(shift, later_axes);
}

Value fake_quantize(Builder& b, Value x, Value low, Value high, int bits, bool narrow_range) {
  expect(bits >= 2 && bits <= 16, "{} bits are out of range", bits);
  const int first = narrow_range ? 1 : 0;
  const int last = (1 << bits) - 1;
  const Expr range = Expr(b, high) - low;
  const Expr scale = range / (last - first);
  // An empty range has a scale of 0, and so gives zeros.
  const Expr divisor = range.with(1).where(range.equals(0), range);
  const Expr inverse_scale = range.with(last - first) / divisor;
  const Expr exact_zero = range.with(first) - Expr(b, low) / (divisor / (last - first));
  const Expr zero_point = exact_zero.max(first).min(last).apply(UnaryFn::kRoundAway);
  const Expr lowest = (range.with(first) - zero_point) * scale;
  const Expr highest = (range.with(last) - zero_point) * scale;
  const Expr steps = (Expr(b, dequantized(b, x)).min(highest).max(lowest) - lowest) * inverse_scale;
  return (steps - (zero_point - first) + 0.5).apply(UnaryFn::kFloor) * scale;
}

Value sorted_segment_reduce(Builder& b, ReduceFn function, Value x, Value ids) {
  const Expr highest(b, b.reduce(ReduceFn::kMax, ids, Value::kAbsent, false));
  return segment_reduce(b, {function, 0}, x, ids, highest.max(-1) + 1);
}

Value unsorted_segment_reduce(Builder& b, ReduceFn function, Value x, Value ids, Value count) {
  SegmentReduceAttrs attrs = {function, function == ReduceFn::kProduct ? 1.0F : 0.0F};
  if (function == ReduceFn::kMin) attrs.empty = INFINITY;
  if (function == ReduceFn::kMax) attrs.empty = -INFINITY;
  return segment_reduce(b, attrs, x, ids, count);
}

}  // namespace thimble::lower
