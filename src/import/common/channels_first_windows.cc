// The layers of channels_first.h that work out where each tap of each window is.
#include "import/common/arithmetic.h"
#include "import/common/channels_first.h"
#include "import/common/expression.h"
#include "import/common/shapes.h"
#include "import/common/slicing.h"
#include "import/common/volumes.h"
#include "ops/search.h"

namespace thimble::lower {
namespace {

// [windows, taps] on one axis; some may be outside it.
Expr tap_places(Builder& b, Value windows, Value taps, const WindowAxis& axis, Value before) {
  return (Expr(b, count_up(b, windows)) * axis.stride - before).column() + Expr(b, count_up(b, taps)) * axis.dilation;
}

// From flat places [W, T] and those on the next axis, [V, U], to flat places [W * V, T * U]. A negative one stays so.
Expr join_places(Builder& b, Expr earlier, Expr next, Value length) {
  const Expr outer = earlier.unsqueeze({1, 3});
  const Expr inner = next.unsqueeze({0, 2});
  const Expr places = (outer * length + inner).where((outer >= 0) & (inner >= 0), -1);
  return {b, b.reshape(places, b.multiply(b.shape(earlier), b.shape(next)))};
}

Expr origin(Builder& b) { return Expr(b, b.ints({0})).column(); }

// [N, C, all the rest].
Value flat_channels(Builder& b, Value x) {
  return b.reshape(x, b.concat({dims_of(b, x, 0, 2), product_of(b, dims_of(b, x, 2))}, 0));
}

Value adaptive_pool_axis(Builder& b, PoolFn function, Value x, int axis, int64_t count) {
  const Expr length(b, b.dim(x, axis));
  const Expr output = Expr(b, count_up(b, index_scalar(b, count))).to(DType::kInt64).column();
  const Expr first = output * length / count;
  const Expr end = ((output + 1) * length + (count - 1)) / count;
  const Expr places = first + count_up(b, (length + (count - 1)) / count + 1);
  const Expr windows(b, b.gather(x, places.min(end - 1), axis));
  if (function == PoolFn::kMax) return windows.reduce(ReduceFn::kMax, {axis + 1});
  const Dims later_axes = iota(2, b.rank(x) - axis + 1);
  const Expr sums = windows.where((places < end).unsqueeze(later_axes), 0).reduce(ReduceFn::kSum, {axis + 1}, true);
  return b.squeeze(sums / (end - first).unsqueeze(later_axes).to(b.type(x)), {axis + 1});
}

}  // namespace

Value max_pool_indices(Builder& b, Value x, const Pooling& pooling) {
  const Value pooled = pool(b, PoolFn::kMax, x, pooling);
  const Padding padding = pooling.window.padding;
  Expr places = origin(b);
  for (size_t index = 0; index < pooling.size.size(); ++index) {
    const WindowAxis axis = pooling.window.axis(index, pooling.size.size());
    const Expr length(b, b.dim(x, static_cast<int>(index) + 2));
    const Expr windows(b, b.dim(pooled, static_cast<int>(index) + 2));
    const Expr taps(b, b.ints({pooling.size[index]}));
    const Expr total = ((windows - 1) * axis.stride + (taps - 1) * axis.dilation + 1 - length).max(0);
    const Expr before = padding == Padding::kExplicit ? total.with(axis.pad_before)
                                                      : (total + (padding == Padding::kSameLower ? 1 : 0)) / 2;
    // A tap in the padding repeats the window's nearest tap inside, so it changes nothing.
    const Expr place = tap_places(b, windows, taps, axis, before);
    const Expr last = length - 1 - (length - 1 - place) % axis.dilation;
    places = join_places(b, places, place.max(place % axis.dilation).min(last).max(0), length);
  }
  const Value windows = b.gather(flat_channels(b, x), places, 2);
  const Value winners = b.emit(Op::kArgReduce, ArgReduceAttrs{}, {windows, index_scalar(b, -1)}, DType::kInt32);
  const Value taps = Expr(b, winners) + Expr(b, count_up(b, places.size(0))) * places.size(1);
  return b.reshape(b.gather(places.flat().to(DType::kInt64), taps), b.shape(pooled));
}

Value max_unpool(Builder& b, Value x, Value indices, Value size) {
  const Value sizes = index_vector(b, size);
  const Value zeros = b.broadcast(zero(b, b.encoding(x)), b.concat({dims_of(b, x, 0, 2), product_of(b, sizes)}, 0));
  const Value filled =
      scatter_elements(b, ScatterFn::kReplace, zeros, flat_channels(b, indices), flat_channels(b, x), 2);
  return b.reshape(filled, b.concat({dims_of(b, x, 0, 2), sizes}, 0));
}

Value adaptive_pool(Builder& b, PoolFn function, Value x, const Dims& size) {
  x = with_rank(b, x, static_cast<int>(size.size()) + 2);
  if (size == Dims(size.size(), 1)) return global_pool(b, function, x);
  Dims even_windows;
  for (const int64_t count : size) {
    expect(window_number(count) > 0, "an output size of {} is out of range", count);
    const int axis = static_cast<int>(even_windows.size()) + 2;
    const int64_t length = b.static_dim(x, axis);
    const bool is_even = length > 0 && length % count == 0;
    even_windows.push_back(is_even ? length / count : 1);
    if (!is_even) x = b.cast(adaptive_pool_axis(b, function, dequantized(b, x), axis, count), b.encoding(x));
  }
  return even_windows == Dims(size.size(), 1) ? x : pool(b, function, x, {even_windows, {even_windows}});
}

Value image_to_columns(Builder& b, Value x, const Dims& taps, const SpatialWindow& window) {
  const auto axes = static_cast<int>(taps.size());
  x = with_rank(b, x, axes + 2);
  for (int axis = axes - 1; axis >= 0; --axis) {
    x = sliding_windows(b, x, axis + 2, window_number(taps[axis]), window.padding, window.axis(axis, axes));
  }
  Dims order = {0, 1};
  for (const int first : {3, 2}) {
    for (int axis = 0; axis < axes; ++axis) order.push_back(first + 2 * axis);
  }
  x = b.transpose(x, order);
  return b.reshape(
      x, b.concat({b.dim(x, 0), product_of(b, dims_of(b, x, 1, axes + 2)), product_of(b, dims_of(b, x, axes + 2))}, 0));
}

Value columns_to_image(Builder& b, Value columns, Value size, Value taps, const SpatialWindow& window) {
  const Value sizes = index_vector(b, size);
  const int64_t axes = constant_ints(b, b.shape(sizes), "the number of axes")[0];
  expect(axes > 0 && axes + 2 <= kMaxRank, "{} spatial axes are out of range", axes);
  Expr places = origin(b);
  for (int index = 0; index < axes; ++index) {
    const WindowAxis axis = window.axis(index, static_cast<size_t>(axes));
    const Expr length = Expr(b, sizes).at(index);
    const Expr count = Expr(b, index_vector(b, taps)).at(index);
    const Expr windows =
        (length + axis.pad_before + axis.pad_after - (count - 1) * axis.dilation - 1) / axis.stride + 1;
    const Expr place = tap_places(b, windows, count, axis, index_scalar(b, axis.pad_before));
    places = join_places(b, places, place.where(place < length, -1), length);
  }
  const Value ids = b.transpose(places, {1, 0});
  const Value channels = Expr(b, b.dim(columns, 1)) / b.dim(ids, 0);
  const Value split = b.reshape(columns, b.concat({b.dim(columns, 0), channels, b.shape(ids)}, 0));
  const Value sums =
      b.emit(Op::kSegmentReduce, SegmentReduceAttrs{}, {b.transpose(split, {2, 3, 0, 1}), ids, product_of(b, sizes)});
  return b.reshape(b.transpose(sums, {1, 2, 0}), b.concat({dims_of(b, split, 0, 2), sizes}, 0));
}

}  // namespace thimble::lower
