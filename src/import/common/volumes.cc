#include "import/common/volumes.h"

#include "import/common/arranging.h"
#include "import/common/expression.h"
#include "import/common/shapes.h"
#include "ops/conv.h"

namespace thimble::lower {
namespace {

// What settle_window gives, for a size that may be known only at run time.
struct Placement {
  Expr before;
  Expr after;
  Expr windows;
};

Placement place_windows(Expr size, int64_t taps, Padding padding, const WindowAxis& window) {
  Sweep checked;
  check(settle_window(Padding::kSame, window, 0, taps, false, checked));
  const int extent = checked.extent();
  if (padding == Padding::kExplicit) {
    const Expr reach = size + (static_cast<double>(window.pad_before) + window.pad_after - extent + window.stride);
    return {size.with(window.pad_before), size.with(window.pad_after), reach / window.stride};
  }
  const Expr windows = (size + (window.stride - 1)) / window.stride;
  const Expr total = ((windows - 1) * window.stride + extent - size).max(0);
  const Expr before = (total + (padding == Padding::kSameLower ? 1 : 0)) / 2;
  return {before, total - before, windows};
}

Expr tap_offsets(Builder& b, int64_t taps, const WindowAxis& window) {
  return Expr(b, count_up(b, index_scalar(b, taps))) * window.dilation;
}

int64_t depth_taps(const Builder& b, Value filter) {
  const int64_t taps = b.static_dim(filter, 0);
  if (taps < 0) throw Error(unsupported("the filter's depth must be known before the model runs"));
  return taps;
}

// Joins the first two axes, and those from axis 4 on.
Value as_images(Builder& b, Value x) {
  return b.reshape(
      x, b.concat({product_of(b, dims_of(b, x, 0, 2)), dims_of(b, x, 2, 4), product_of(b, dims_of(b, x, 4))}, 0));
}

// The taps along the depth become channels. `windows` is [N, D, KD, H, W, C], and the filter [O, KH, KW, KD, C].
Value convolve_planes(Builder& b, Op op, Value windows, Value filter, Value bias, Value size, const Window3d& window,
                      int32_t groups) {
  // A group's channels must lie together, so then the taps go innermost.
  const Value images =
      as_images(b, b.transpose(windows, groups == 1 ? Dims{0, 1, 3, 4, 2, 5} : Dims{0, 1, 3, 4, 5, 2}));
  if (groups != 1) filter = b.transpose(filter, {0, 1, 2, 4, 3});
  const Value flat = b.reshape(filter, b.concat({dims_of(b, filter, 0, 3), product_of(b, dims_of(b, filter, 3))}, 0));
  const Value planes = b.emit(op, ConvAttrs{{window.padding, window.y, window.x}, groups}, {images, flat, bias, size});
  return b.reshape(planes, b.concat({dims_of(b, windows, 0, 2), dims_of(b, planes, 1)}, 0));
}

}  // namespace

Value sliding_windows(Builder& b, Value x, int axis, int64_t taps, Padding padding, const WindowAxis& window,
                      Value outside) {
  const Placement placement = place_windows(Expr(b, b.dim(x, axis)), taps, padding, window);
  const bool is_bare = b.known_ints(b.add(placement.before, placement.after)).value_or(Dims{1})[0] == 0;
  const Value padded = is_bare ? x : pad_axis(b, x, axis, placement.before, placement.after, outside);
  const Expr starts = Expr(b, count_up(b, placement.windows)) * window.stride;
  return b.gather(padded, starts.column() + tap_offsets(b, taps, window), axis);
}

Value conv3d(Builder& b, Value x, Value filter, Value bias, const Window3d& window, int32_t groups) {
  const Value windows = sliding_windows(b, with_rank(b, x, 5), 1, depth_taps(b, filter), window.padding, window.z);
  return convolve_planes(b, Op::kConv, windows, b.transpose(filter, {4, 1, 2, 0, 3}), bias, Value::kAbsent, window,
                         groups);
}

Value transpose_conv3d(Builder& b, Value x, Value filter, Value bias, Value size, const Window3d& window,
                       int32_t groups) {
  const Value sizes = b.reshape(index_vector(b, size), Dims{3});
  const int64_t taps = depth_taps(b, filter);
  const Expr depth(b, b.slice(sizes, 0, 0, 1));
  const Placement placement = place_windows(depth, taps, window.padding, window.z);
  x = with_rank(b, x, 5);
  // The reshape refuses a depth that the size could not have come from.
  x = b.reshape(x, b.concat({b.dim(x, 0), placement.windows, dims_of(b, x, 2)}, 0));
  const Expr distance = (Expr(b, count_up(b, depth)) + placement.before).column() - tap_offsets(b, taps, window.z);
  const Expr plane = distance / window.z.stride;
  const Expr lands = (distance >= 0) & (distance % window.z.stride).equals(0) & (plane < placement.windows);
  // Taps that land on no plane read one of zeros, added at the end.
  const Value windows = b.gather(pad_axis(b, x, 1, b.ints({0}), b.ints({1})), plane.where(lands, -1), 1);
  return convolve_planes(b, Op::kTransposeConv, windows, b.transpose(filter, {3, 1, 2, 0, 4}), bias,
                         b.slice(sizes, 0, 1, Builder::kEnd), window, groups);
}

// Both maxima and averages can be taken one axis at a time.
Value pool3d(Builder& b, Value x, PoolFn function, const std::array<int32_t, 3>& size, const Window3d& window,
             bool round_up, bool count_padding) {
  x = with_rank(b, x, 5);
  const PoolAttrs across = {function, size[1], size[2], {window.padding, window.y, window.x}, round_up, count_padding};
  const PoolAttrs down = {function, size[0], 1, {window.padding, window.z}, round_up, count_padding};
  const Value planes = b.emit(Op::kPool, across, {as_images(b, x)});
  const Value columns =
      b.reshape(planes, b.concat({dims_of(b, x, 0, 2), product_of(b, dims_of(b, planes, 1, 3)), b.dim(x, 4)}, 0));
  const Value pooled = b.emit(Op::kPool, down, {columns});
  return b.reshape(pooled, b.concat({dims_of(b, pooled, 0, 2), dims_of(b, planes, 1)}, 0));
}

}  // namespace thimble::lower
