// Reductions, scans, segments and counts.
#include <numbers>

#include "import/common/arithmetic.h"
#include "import/common/rows.h"
#include "import/common/slicing.h"
#include "import/tensorflow/ops/loop.h"
#include "import/tensorflow/ops/mappings.h"
#include "import/tensorflow/ops/operands.h"

namespace thimble::tf {
namespace {

using enum ReduceFn;

Value reduce_input(const Lowering& node, ReduceFn function, Value x) {
  return node.b.reduce(function, x, node.input(1), node.flag("keep_dims"));
}

template <ReduceFn kFunction>
Values reduce(Lowering& node) {
  const auto apply = [&](Value x) { return reduce_input(node, kFunction, x); };
  return {kFunction <= kMean ? by_parts(node.b, node.input(0), apply) : apply(node.input(0))};
}

Values euclidean_norm(Lowering& node) {
  const Expr x = operand(node, 0);
  const Value squares = x.with(lower::magnitude(node.b, x)).apply(UnaryFn::kSquare);
  return {lower::cast(node.b, x.with(reduce_input(node, kSum, squares)).apply(UnaryFn::kSqrt), x.type())};
}

Values l2_loss(Lowering& node) { return {operand(node, 0).apply(UnaryFn::kSquare).reduce_all(kSum) / 2}; }

template <ReduceFn kFunction>
Values scan(Lowering& node) {
  const ScanAttrs attrs = {kFunction, node.flag("exclusive") ? 1 : 0, node.flag("reverse") ? 1 : 0};
  const auto apply = [&](Value x) { return node.b.emit(Op::kScan, attrs, {x, node.input(1)}); };
  return {kFunction == kSum ? by_parts(node.b, node.input(0), apply) : apply(node.input(0))};
}

// Moves the elements forward along the axis, with log(0) coming in.
Expr shift_logarithms(Builder& b, Value x, int axis, Value distance) {
  const Expr sources = lower::places(b, x, axis) - distance;
  const Expr shifted(b, b.gather(x, sources.max(0), axis));
  return shifted.unless((sources < 0).unsqueeze(iota(1, b.rank(x) - axis)), -INFINITY);
}

// No one offset keeps every partial sum in range, so each step joins sums of twice the span as logarithms.
Values cumulative_logsumexp(Lowering& node) {
  Builder& b = node.b;
  const int axis = lower::positive_axis(b, node.input(0), constant_int(node, 1, "the axis"));
  const auto turned = [&](Value x) { return node.flag("reverse") ? lower::reverse(b, x, b.ints({axis})) : x; };
  const auto join = [&](Builder& inner, Value step, const Values& state) -> Values {
    const Expr sums(inner, state[0]);
    const Value span = inner.binary(BinaryFn::kShiftLeft, lower::index_scalar(inner, 1), step);
    const Expr earlier = shift_logarithms(inner, sums, axis, span);
    const Expr high = sums.max(earlier);
    const Expr joined = high + (sums.min(earlier) - high).apply(UnaryFn::kSoftplus);
    return {joined.unless(high.apply(UnaryFn::kIsInf), high)};
  };
  const Expr length = operand(node, 0).size(axis).max(1).to(DType::kFloat64);
  const Expr steps = (length.apply(UnaryFn::kLog) / std::numbers::ln2).apply(UnaryFn::kCeil).to(DType::kInt32);
  const Value sums = repeat(b, steps, {turned(node.input(0))}, {}, join)[0];
  return {turned(node.flag("exclusive") ? shift_logarithms(b, sums, axis, lower::index_scalar(b, 1)) : sums)};
}

template <ReduceFn kFunction>
Values sorted_segments(Lowering& node) {
  // An empty segment's product is 1, as when they are not sorted.
  if (kFunction == kProduct) {
    const Expr count = operand(node, 1).reduce_all(kMax).max(-1) + 1;
    return {lower::unsorted_segment_reduce(node.b, kFunction, node.input(0), node.input(1), count)};
  }
  return {lower::sorted_segment_reduce(node.b, kFunction, node.input(0), node.input(1))};
}

template <ReduceFn kFunction>
Values counted_segments(Lowering& node) {
  return {lower::unsorted_segment_reduce(node.b, kFunction, node.input(0), node.input(1), node.input(2))};
}

// `weights` has one for each bin number, or is empty for ones. A negative number is in no bin.
Expr sum_into_bins(Builder& b, Expr numbers, Expr weights, Value bins) {
  const Value count = b.shape(numbers);
  const Value padded = b.concat({weights.flat(), b.broadcast(weights.with(1), count)}, 0);
  const Value used = b.emit(Op::kSlice, {}, {padded, b.ints({0}), count});
  return {b, lower::unsorted_segment_reduce(b, kSum, used, numbers, bins)};
}

Expr bincount_all(const Lowering& node) {
  const Expr numbers = operand(node, 0).flat();
  return sum_into_bins(node.b, numbers.unless(numbers >= node.input(1), -1), operand(node, 2), node.input(1));
}

Expr bincount_rows(const Lowering& node) {
  Builder& b = node.b;
  const Expr numbers = operand(node, 0);
  const Expr bins = operand(node, 1).to(DType::kInt32);
  const Expr offsets = (lower::places(b, numbers, 0) * bins).unsqueeze({1}).to(numbers.type());
  const Expr spread = (numbers + offsets).unless((numbers >= node.input(1)) | (numbers < 0), -1);
  const Expr sums = sum_into_bins(b, spread.flat(), operand(node, 2), numbers.size(0) * bins);
  return {b, b.reshape(sums, b.concat({b.dim(numbers, 0), bins.flat()}, 0))};
}

Values bincount(Lowering& node) { return {bincount_all(node)}; }

Values dense_bincount(Lowering& node) {
  const Expr counts = node.b.rank(node.input(0)) == 2 ? bincount_rows(node) : bincount_all(node);
  return {node.flag("binary_output") ? counts.min(1) : counts};
}

Values histogram_fixed_width(Lowering& node) {
  Builder& b = node.b;
  const Expr range = operand(node, 1);
  const Expr bins = operand(node, 2).to(DType::kFloat64);
  const Expr step = (range.at(1) - range.at(0)).to(DType::kFloat64) / bins;
  const Expr distances = (operand(node, 0).flat().max(range.at(0)) - range.at(0)).to(DType::kFloat64);
  const Expr no_weights(b, b.ints({}, node.type("dtype", DType::kInt32)));
  return {sum_into_bins(b, (distances / step).min(bins - 1).to(DType::kInt32), no_weights, node.input(2))};
}

constexpr Mapping kMappings[] = {
    {"All", reduce<kMin>},
    {"Any", reduce<kMax>},
    {"EuclideanNorm", euclidean_norm},
    {"L2Loss", l2_loss},
    {"Max", reduce<kMax>},
    {"Mean", reduce<kMean>},
    {"Min", reduce<kMin>},
    {"Prod", reduce<kProduct>},
    {"Sum", reduce<kSum>},

    {"Cumprod", scan<kProduct>},
    {"Cumsum", scan<kSum>},
    {"CumulativeLogsumexp", cumulative_logsumexp},

    {"SegmentMax", sorted_segments<kMax>},
    {"SegmentMean", sorted_segments<kMean>},
    {"SegmentMin", sorted_segments<kMin>},
    {"SegmentProd", sorted_segments<kProduct>},
    {"SegmentSum", sorted_segments<kSum>},
    {"UnsortedSegmentMax", counted_segments<kMax>},
    {"UnsortedSegmentMin", counted_segments<kMin>},
    {"UnsortedSegmentProd", counted_segments<kProduct>},
    {"UnsortedSegmentSum", counted_segments<kSum>},

    {"Bincount", bincount},
    {"DenseBincount", dense_bincount},
    {"HistogramFixedWidth", histogram_fixed_width},
};

}  // namespace

Mappings reduction_mappings() { return kMappings; }

}  // namespace thimble::tf
