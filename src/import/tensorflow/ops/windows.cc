// Reads the attributes that convolution and pooling share.
#include "import/tensorflow/ops/windows.h"

#include "import/tensorflow/ops/operands.h"
#include "ops/conv.h"
#include "ops/movement.h"

namespace thimble::tf {

DataFormat::DataFormat(const Lowering& node, int spatial_axes)
    : node_(node),
      spatial_axes_(spatial_axes),
      channels_first_(
          choice(node, "data_format", {"NHWC", "NCHW", "NDHWC", "NCDHW", "CHANNELS_LAST", "CHANNELS_FIRST"}) % 2 == 1) {
}

Value DataFormat::to_channels_last(Value x) const {
  if (!channels_first_) return x;
  return node_.b.transpose(x, spatial_axes_ == 2 ? Dims{0, 2, 3, 1} : Dims{0, 2, 3, 4, 1});
}

Value DataFormat::from_channels_last(Value x) const {
  if (!channels_first_) return x;
  return node_.b.transpose(x, spatial_axes_ == 2 ? Dims{0, 3, 1, 2} : Dims{0, 4, 1, 2, 3});
}

std::vector<int32_t> DataFormat::spatial(const Dims& list, const char* what) const {
  expect(std::ssize(list) == spatial_axes_ + 2, "{} must have {} entries", what, spatial_axes_ + 2);
  if (list[0] != 1 || list[channel_axis()] != 1) node_.refuse(what + std::string(" across the batch or the channels"));
  std::vector<int32_t> entries;
  for (int axis = 0; axis < spatial_axes_; ++axis) entries.push_back(narrow(list[first_spatial_axis() + axis], what));
  return entries;
}

Window DataFormat::window(const Dims& strides, const Dims& dilations) const {
  const lower::Window3d all = window3d(strides, dilations);
  return {all.padding, all.y, all.x};
}

lower::Window3d DataFormat::window3d(const Dims& strides, const Dims& dilations) const {
  enum Kind : uint8_t { kValid, kSame, kExplicit };
  const size_t kind = choice(node_, "padding", {"VALID", "SAME", "EXPLICIT"});
  const size_t rank = static_cast<size_t>(spatial_axes_) + 2;
  const Dims amounts = kind == kExplicit ? node_.integers("explicit_paddings") : Dims(2 * rank, 0);
  expect(amounts.size() == 2 * rank, "explicit_paddings must have {} entries", 2 * rank);
  const std::vector<int32_t> steps = spatial(strides, "strides");
  const std::vector<int32_t> gaps = spatial(dilations.empty() ? Dims(rank, 1) : dilations, "dilations");

  lower::Window3d window = {kind == kSame ? Padding::kSame : Padding::kExplicit};
  const std::array axes = {&window.z, &window.y, &window.x};
  for (int axis = 0; axis < spatial_axes_; ++axis) {
    const size_t at = 2 * static_cast<size_t>(first_spatial_axis() + axis);
    *axes[3 - spatial_axes_ + axis] = {steps[axis], gaps[axis], narrow(amounts[at], "the padding"),
                                       narrow(amounts[at + 1], "the padding")};
  }
  return window;
}

Value pad_mirrored(const Lowering& node, Value x, Value amounts) {
  const PadMode mode = choice(node, "mode", {"REFLECT", "SYMMETRIC"}) == 0 ? PadMode::kReflect : PadMode::kSymmetric;
  return node.b.emit(Op::kPad, PadAttrs{mode}, {x, amounts});
}

Value pool2d(const Lowering& node, PoolFn function, Value x, const Dims& sizes, const Dims& strides) {
  const DataFormat format(node, 2);
  const std::vector<int32_t> size = format.spatial(sizes, "ksize");
  return node.b.emit(Op::kPool, PoolAttrs{function, size[0], size[1], format.window(strides)}, {x});
}

int32_t count_groups(const Builder& b, Value x, Value filter) {
  const int64_t channels = b.static_dim(x, -1);
  const int64_t group_channels = b.static_dim(filter, -2);
  return channels > 0 && group_channels > 0 ? narrow(channels / group_channels, "groups") : 1;
}

Value convolve(Builder& b, Value x, Value filter, const Window& window) {
  return b.emit(Op::kConv, ConvAttrs{window, count_groups(b, x, filter)}, {x, b.transpose(filter, {3, 0, 1, 2})});
}

}  // namespace thimble::tf
