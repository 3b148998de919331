// Pooling, and the other operators on sliding windows.
#include "import/tensorflow/ops/mappings.h"
#include "import/tensorflow/ops/operands.h"
#include "import/tensorflow/ops/windows.h"

namespace thimble::tf {
namespace {

// [N, H, W, C] as [N, OH, KH, OW, KW, C].
Expr image_windows(Builder& b, Value x, int64_t height, int64_t width, const Window& window, Value outside) {
  const Value columns =
      lower::sliding_windows(b, lower::with_rank(b, x, 4), 2, width, window.padding, window.x, outside);
  return {b, lower::sliding_windows(b, columns, 1, height, window.padding, window.y, outside)};
}

Value pool_with(const Lowering& node, PoolFn function, const Dims& sizes, const Dims& strides) {
  Builder& b = node.b;
  const DataFormat format(node, 2);
  if (function == PoolFn::kMax && !format.has_channels_first() && sizes.size() == 4 && sizes[3] > 1) {
    expect(sizes == Dims{1, 1, 1, sizes[3]} && strides == sizes,
           "pooling across channels must be in whole windows, alone");
    const Value shape = b.concat({lower::dims_of(b, node.input(0), 0, 3), b.ints({-1, sizes[3]})}, 0);
    return Expr(b, b.reshape(node.input(0), shape)).reduce(ReduceFn::kMax, {4});
  }
  return format.from_channels_last(pool2d(node, function, format.to_channels_last(node.input(0)), sizes, strides));
}

template <PoolFn kFunction>
Values pool(Lowering& node) {
  return {pool_with(node, kFunction, node.integers("ksize"), node.integers("strides"))};
}

Values max_pool_v2(Lowering& node) {
  return {pool_with(node, PoolFn::kMax, lower::constant_ints(node.b, node.input(1), "ksize"),
                    lower::constant_ints(node.b, node.input(2), "strides"))};
}

template <PoolFn kFunction>
Values pool3d(Lowering& node) {
  const DataFormat format(node, 3);
  const std::vector<int32_t> size = format.spatial(node.integers("ksize"), "ksize");
  const Value pooled = lower::pool3d(node.b, format.to_channels_last(node.input(0)), kFunction,
                                     {size[0], size[1], size[2]}, format.window3d(node.integers("strides")));
  return {format.from_channels_last(pooled)};
}

// The place is the first in the flattened image that holds the maximum.
Values max_pool_with_argmax(Lowering& node) {
  Builder& b = node.b;
  const DataFormat format(node, 2);
  const std::vector<int32_t> size = format.spatial(node.integers("ksize"), "ksize");
  const Window window = format.window(node.integers("strides"));
  const Expr x = operand(node, 0);
  const Expr maxima(b, pool<PoolFn::kMax>(node)[0]);

  const Value images = node.flag("include_batch_in_index") ? b.dim(x, 0) : b.ints({1});
  const Value shape = b.concat({images, lower::dims_of(b, x, 1, 4)}, 0);
  const Value numbers = b.reshape(lower::count_up(b, lower::product_of(b, shape)), shape);
  const Value nowhere = lower::index_scalar(b, INT32_MAX);
  const Expr is_less = image_windows(b, x, size[0], size[1], window, Value::kAbsent) < maxima.unsqueeze({2, 4});
  const Expr candidates = image_windows(b, numbers, size[0], size[1], window, nowhere).unless(is_less, nowhere);
  return {maxima, candidates.reduce(ReduceFn::kMin, {2, 4}).to(node.type("Targmax", DType::kInt64))};
}

// Grey-scale dilation: the greatest sum of a pixel and its tap.
Values dilation2d(Lowering& node) {
  Builder& b = node.b;
  const Expr filter = operand(node, 1);
  const int64_t height = b.static_dim(filter, 0);
  const int64_t width = b.static_dim(filter, 1);
  if (height == kUnknownDim || width == kUnknownDim) node.refuse("a filter of unknown size");
  const Window window = DataFormat(node, 2).window(node.integers("strides"), node.integers("rates"));
  // Integers go by float64, where the padding cannot wrap round.
  const DType type = is_float(filter.type()) ? filter.type() : DType::kFloat64;
  const Expr pixels = image_windows(b, operand(node, 0).to(type), height, width, window, b.scalar(-INFINITY, type));
  return {(pixels + filter.to(type).unsqueeze({1})).reduce(ReduceFn::kMax, {2, 4}).to(filter.type())};
}

// `windows` has an axis of taps after each spatial one. They all join the channels.
Value merge_taps(Builder& b, Value windows, const Dims& order) {
  const Value sorted = b.transpose(windows, order);
  const auto kept = std::ssize(order) / 2;
  const Value depth = lower::product_of(b, lower::dims_of(b, sorted, kept));
  return b.reshape(sorted, b.concat({lower::dims_of(b, sorted, 0, kept), depth}, 0));
}

Values extract_image_patches(Lowering& node) {
  const DataFormat format(node, 2);
  const std::vector<int32_t> size = format.spatial(node.integers("ksizes"), "ksizes");
  const Window window = format.window(node.integers("strides"), node.integers("rates"));
  const Value windows = image_windows(node.b, node.input(0), size[0], size[1], window, Value::kAbsent);
  return {merge_taps(node.b, windows, {0, 1, 3, 2, 4, 5})};
}

Values extract_volume_patches(Lowering& node) {
  const DataFormat format(node, 3);
  const std::vector<int32_t> size = format.spatial(node.integers("ksizes"), "ksizes");
  const lower::Window3d window = format.window3d(node.integers("strides"));
  const std::array axes = {window.z, window.y, window.x};
  Value windows = lower::with_rank(node.b, node.input(0), 5);
  for (int axis = 2; axis >= 0; --axis) {
    windows = lower::sliding_windows(node.b, windows, axis + 1, size[axis], window.padding, axes[axis]);
  }
  return {merge_taps(node.b, windows, {0, 1, 3, 5, 2, 4, 6, 7})};
}

constexpr Mapping kMappings[] = {
    {"AvgPool", pool<PoolFn::kAverage>},
    {"AvgPool3D", pool3d<PoolFn::kAverage>},
    {"Dilation2D", dilation2d},
    {"ExtractImagePatches", extract_image_patches},
    {"ExtractVolumePatches", extract_volume_patches},
    {"MaxPool", pool<PoolFn::kMax>},
    {"MaxPool3D", pool3d<PoolFn::kMax>},
    {"MaxPoolV2", max_pool_v2},
    {"MaxPoolWithArgmax", max_pool_with_argmax, "output argmax"},
};

}  // namespace

Mappings pooling_mappings() { return kMappings; }

}  // namespace thimble::tf
