// Convolution, pooling, normalization and blocks; the layers that are one operator between transposes.
#include "import/common/channels_first.h"

#include "base/function_ref.h"
#include "import/common/arithmetic.h"
#include "import/common/arranging.h"
#include "import/common/expression.h"
#include "import/common/shapes.h"
#include "import/common/volumes.h"
#include "ops/conv.h"
#include "ops/normalize.h"

namespace thimble::lower {
namespace {

size_t checked_axes(int64_t count) {
  expect(count >= 1, "there must be a spatial axis");
  if (count > 3) throw Error(unsupported("{} spatial axes are past the limit of 3", count));
  return static_cast<size_t>(count);
}

size_t spatial_axes(const Builder& b, Value x, Value filter) {
  return checked_axes(b.rank(b.has_rank(filter) ? filter : x) - 2);
}

// With fewer than three axes, the first ones are left as they are by default.
Window3d window3d(const SpatialWindow& window, size_t axes) {
  const auto from_end = [&](size_t back) { return back <= axes ? window.axis(axes - back, axes) : WindowAxis{}; };
  return {window.padding, from_end(3), from_end(2), from_end(1)};
}

Window window2d(const Window3d& window) { return {window.padding, window.y, window.x}; }

// Runs a layer on x channels-last, with one spatial axis as an image of one row.
Value on_images(Builder& b, Value x, size_t axes, FunctionRef<Value(Value)> layer) {
  const Dims row_axis = axes == 1 ? Dims{1} : Dims{};
  const Value images = b.unsqueeze(to_channels_last(b, with_rank(b, x, static_cast<int>(axes) + 2)), row_axis);
  return to_channels_first(b, b.squeeze(layer(images), row_axis));
}

// A filter [O, taps..., C] for `on_images`.
Value image_filter(Builder& b, Value filter, size_t axes) { return axes == 1 ? b.unsqueeze(filter, {1}) : filter; }

// From [C, O / groups, taps...] to [O, taps..., C / groups].
Value swapped_filter(Builder& b, Value filter, int32_t groups) {
  if (groups == 1) return move_axis(b, filter, 0, -1);
  const Value whole = b.encoding(filter).scales.size() > 1 ? dequantized(b, filter) : filter;
  const Value grouped =
      move_axis(b, b.reshape(whole, b.concat({b.ints({groups, -1}), dims_of(b, filter, 1)}, 0)), 1, -1);
  return b.reshape(grouped, b.concat({b.ints({-1}), dims_of(b, grouped, 2)}, 0));
}

// The explicit padding of a transposed convolution, less its output padding.
SpatialWindow transposed_window(const Builder& b, Value filter, const SpatialWindow& given, const Dims& output_padding,
                                size_t axes) {
  expect(output_padding.empty() || output_padding.size() == axes, "the output padding does not fit {} axes", axes);
  SpatialWindow window = {given.strides, given.dilations};
  for (size_t index = 0; index < axes; ++index) {
    const WindowAxis axis = given.axis(index, axes);
    const int64_t added = output_padding.empty() ? 0 : window_number(output_padding[index]);
    int64_t before = axis.pad_before;
    int64_t after = axis.pad_after;
    if (given.padding != Padding::kExplicit) {
      const int64_t taps = b.static_dim(filter, static_cast<int>(index) + 2);
      if (taps < 0) throw Error(unsupported("the filter's size must be known before the model runs"));
      const int64_t total = (taps - 1) * axis.dilation + 1 + added - axis.stride;
      before = (std::max<int64_t>(total, 0) + (given.padding == Padding::kSameLower ? 1 : 0)) / 2;
      after = total - before;
    }
    window.pads_before.push_back(before);
    window.pads_after.push_back(after - added);
  }
  return window;
}

Value transposed_volumes(Builder& b, Value x, Value filter, Value bias, const Window3d& window, int32_t groups) {
  Values size;
  for (const WindowAxis& axis : {window.z, window.y, window.x}) {
    const int place = static_cast<int>(size.size()) + 1;
    const Expr extent = (Expr(b, b.dim(filter, place)) - 1) * axis.dilation + 1;
    size.push_back((Expr(b, b.dim(x, place)) - 1) * axis.stride + extent - axis.pad_before - axis.pad_after);
  }
  return transpose_conv3d(b, dequantized(b, x), b.transpose(dequantized(b, filter), {1, 2, 3, 0, 4}), bias,
                          b.concat(size, 0), window, groups);
}

// Swaps the two factors of the last axis of a channels-last image, of which one is known.
Value swap_channel_factors(Builder& b, Value x, const Dims& factors) {
  const Value split = b.reshape(x, b.concat({dims_of(b, x, 0, 3), b.ints(factors)}, 0));
  return b.reshape(b.transpose(split, {0, 1, 2, 4, 3}), b.shape(x));
}

}  // namespace

Value to_channels_last(Builder& b, Value x) { return move_axis(b, x, 1, -1); }

Value to_channels_first(Builder& b, Value x) { return move_axis(b, x, -1, 1); }

int32_t window_number(int64_t value) {
  expect(value > -(1 << 30) && value < (1 << 30), "a size, stride or padding of {} is out of range", value);
  return static_cast<int32_t>(value);
}

WindowAxis SpatialWindow::axis(size_t index, size_t count) const {
  const auto entry = [&](const Dims& list, int64_t fallback) {
    expect(list.empty() || list.size() == count, "{} strides, dilations or paddings do not fit {} axes", list.size(),
           count);
    return window_number(list.empty() ? fallback : list[index]);
  };
  const WindowAxis axis = {entry(strides, 1), entry(dilations, 1), entry(pads_before, 0), entry(pads_after, 0)};
  expect(axis.stride > 0 && axis.dilation > 0, "stride {} and dilation {} must be positive", axis.stride,
         axis.dilation);
  return axis;
}

Value convolution(Builder& b, Value x, Value filter, Value bias, const SpatialWindow& window, int64_t groups,
                  const std::optional<Encoding>& output) {
  const size_t axes = spatial_axes(b, x, filter);
  const Window3d settled = window3d(window, axes);
  const int32_t count = window_number(groups);
  filter = with_rank(b, filter, static_cast<int>(axes) + 2);
  return on_images(b, x, axes, [&](Value images) {
    if (axes == 3) {
      const Value weights = b.transpose(dequantized(b, filter), {2, 3, 4, 1, 0});
      return b.cast(conv3d(b, dequantized(b, images), weights, bias, settled, count), output.value_or(b.encoding(x)));
    }
    return b.emit(Op::kConv, ConvAttrs{window2d(settled), count},
                  {images, image_filter(b, to_channels_last(b, filter), axes), bias}, output);
  });
}

Value transposed_convolution(Builder& b, Value x, Value filter, Value bias, const SpatialWindow& window, int64_t groups,
                             const Dims& output_padding, const std::optional<Encoding>& output) {
  const size_t axes = spatial_axes(b, x, filter);
  const Encoding encoding = output.value_or(b.encoding(x));
  filter = with_rank(b, filter, static_cast<int>(axes) + 2);
  SpatialWindow padded = transposed_window(b, filter, window, output_padding, axes);

  // The operator lengthens only the ends, so room at the start is made here, and the bias added after.
  const auto negative = std::ranges::find_if(padded.pads_before, [](int64_t amount) { return amount < 0; });
  if (negative != padded.pads_before.end()) {
    const int axis = static_cast<int>(negative - padded.pads_before.begin()) + 2;
    const Value room = b.ints({-std::exchange(*negative, 0)});
    const Value sums = transposed_convolution(b, dequantized(b, x), filter, Value::kAbsent, padded, groups, {});
    const Value longer = pad_axis(b, sums, axis, room, b.ints({0}));
    return b.cast(bias == Value::kAbsent
                      ? longer
                      : b.add(longer, b.unsqueeze(dequantized(b, bias), iota(1, static_cast<int64_t>(axes) + 1))),
                  encoding);
  }

  const Window3d settled = window3d(padded, axes);
  const int32_t count = window_number(groups);
  const Value weights = swapped_filter(b, filter, count);
  return on_images(b, x, axes, [&](Value images) {
    if (axes == 3) return b.cast(transposed_volumes(b, images, weights, bias, settled, count), encoding);
    return b.emit(Op::kTransposeConv, ConvAttrs{window2d(settled), count},
                  {images, image_filter(b, weights, axes), bias}, encoding);
  });
}

Value pool(Builder& b, PoolFn function, Value x, const Pooling& pooling) {
  const size_t axes = checked_axes(std::ssize(pooling.size));
  const Window3d window = window3d(pooling.window, axes);
  std::array<int32_t, 3> size = {1, 1, 1};
  std::ranges::transform(pooling.size, size.end() - std::ssize(pooling.size), window_number);
  return on_images(b, x, axes, [&](Value images) {
    if (axes == 3) return pool3d(b, images, function, size, window, pooling.ceil_mode, pooling.count_padding);
    return b.emit(Op::kPool,
                  PoolAttrs{function, size[1], size[2], window2d(window), pooling.ceil_mode, pooling.count_padding},
                  {images});
  });
}

Value global_pool(Builder& b, PoolFn function, Value x) {
  const ReduceFn combine = function == PoolFn::kMax ? ReduceFn::kMax : ReduceFn::kMean;
  return to_channels_first(b, b.reduce(combine, to_channels_last(b, x), b.ints(iota(1, b.rank(x) - 1)), true));
}

Value instance_normalize(Builder& b, Value x, Value scale, Value bias, float epsilon) {
  const Value channels = b.static_dim(x, 1) < 0 && scale != Value::kAbsent ? b.dim(scale, 0) : b.dim(x, 1);
  return group_normalize(b, x, constant_ints(b, channels, "the number of channels")[0], scale, bias, epsilon);
}

Value group_normalize(Builder& b, Value x, int64_t groups, Value scale, Value bias, float epsilon) {
  expect(groups > 0, "there must be a group, not {}", groups);
  return to_channels_first(
      b, b.emit(Op::kNormalize, NormalizeAttrs{epsilon, window_number(groups)}, {to_channels_last(b, x), scale, bias}));
}

Value blocks_to_space(Builder& b, Value x, int64_t block, bool channels_outermost) {
  const int64_t area = int64_t{window_number(block)} * block;
  return on_images(b, x, 2, [&](Value deep) {
    return depth_to_space(b, channels_outermost ? swap_channel_factors(b, deep, {-1, area}) : deep, block);
  });
}

Value space_to_blocks(Builder& b, Value x, int64_t block, bool channels_outermost) {
  return on_images(b, x, 2, [&](Value images) {
    const Value deep = space_to_depth(b, images, block);
    return channels_outermost ? swap_channel_factors(b, deep, {block * block, -1}) : deep;
  });
}

}  // namespace thimble::lower
