// Convolutions, and their gradients with respect to the input, which models use to upsample.
#include "import/common/images.h"
#include "import/tensorflow/ops/fused.h"
#include "import/tensorflow/ops/mappings.h"
#include "import/tensorflow/ops/operands.h"
#include "import/tensorflow/ops/windows.h"
#include "ops/conv.h"

namespace thimble::tf {
namespace {

Window window_of(const Lowering& node, const DataFormat& format) {
  return format.window(node.integers("strides"), node.integers("dilations"));
}

lower::Window3d window3d_of(const Lowering& node, const DataFormat& format) {
  return format.window3d(node.integers("strides"), node.integers("dilations"));
}

Values finish(const Lowering& node, const DataFormat& format, Value result) {
  return {format.from_channels_last(apply_fused_steps(node, format, result))};
}

Values conv2d(Lowering& node) {
  const DataFormat format(node, 2);
  choice(node, "filter_format", {"HWIO"});
  const Value x = format.to_channels_last(node.input(0));
  return finish(node, format, convolve(node.b, x, node.input(1), window_of(node, format)));
}

Values conv3d(Lowering& node) {
  const DataFormat format(node, 3);
  if (!node.integers("padding_list").empty()) node.refuse("a padding_list");
  const Value x = format.to_channels_last(node.input(0));
  const int32_t groups = count_groups(node.b, x, node.input(1));
  return finish(node, format,
                lower::conv3d(node.b, x, node.input(1), Value::kAbsent, window3d_of(node, format), groups));
}

Values conv(Lowering& node) {
  if (node.integer("batch_dims", 1) != 1) node.refuse("other than one batch axis");
  return node.integers("strides").size() == 5 ? conv3d(node) : conv2d(node);
}

int32_t depthwise_groups(const Lowering& node) {
  const int64_t channels = node.b.static_dim(node.input(1), 2);
  if (channels == kUnknownDim) node.refuse("an unknown number of channels");
  return narrow(channels, "the number of channels");
}

// The filter is [KH, KW, C, M], for M outputs from each channel.
Values depthwise(Lowering& node) {
  Builder& b = node.b;
  const DataFormat format(node, 2);
  const Value shape = b.concat({lower::dims_of(b, node.input(1), 0, 2), b.ints({1, -1})}, 0);
  const Value filter = b.transpose(b.reshape(node.input(1), shape), {3, 0, 1, 2});
  const ConvAttrs attrs = {window_of(node, format), depthwise_groups(node)};
  return finish(node, format, b.emit(Op::kConv, attrs, {format.to_channels_last(node.input(0)), filter}));
}

Values padded_conv(const Lowering& node, Value x, size_t amounts_input) {
  const Value padded = pad_mirrored(node, x, node.input(amounts_input));
  return {convolve(node.b, padded, node.input(amounts_input + 1), window_of(node, DataFormat(node, 2)))};
}

Values pad_conv(Lowering& node) { return padded_conv(node, node.input(0), 1); }

Values resize_pad_conv(Lowering& node) {
  const bool align_corners = node.flag("resize_align_corners");
  return padded_conv(
      node, lower::resize(node.b, node.input(0), node.input(1), ResizeMode::kBilinear, align_corners, false), 2);
}

// Conv2DBackpropInput also takes the height and width alone.
Value spatial_size(Builder& b, const DataFormat& format, Value shape) {
  if (b.static_dim(shape, 0) == format.spatial_axes()) return shape;
  return b.slice(shape, 0, format.first_spatial_axis(), format.first_spatial_axis() + format.spatial_axes());
}

// The filter is [O, KH, KW, C / groups].
Values transposed(const Lowering& node, Value filter, int32_t groups) {
  const DataFormat format(node, 2);
  const Value x = format.to_channels_last(node.input(2));
  const Values inputs = {x, filter, Value::kAbsent, spatial_size(node.b, format, node.input(0))};
  return {
      format.from_channels_last(node.b.emit(Op::kTransposeConv, ConvAttrs{window_of(node, format), groups}, inputs))};
}

// The filter is the forward convolution's, [KH, KW, O / groups, C].
Values transpose_conv2d(Lowering& node) {
  Builder& b = node.b;
  const std::optional<Dims> shape = b.known_ints(node.input(0));
  const int64_t group_outputs = b.static_dim(node.input(1), 2);
  const int64_t outputs = shape && shape->size() == 4 ? (*shape)[DataFormat(node, 2).channel_axis()] : group_outputs;
  if (group_outputs <= 0 || outputs <= group_outputs)
    return transposed(node, b.transpose(node.input(1), {2, 0, 1, 3}), 1);

  const int32_t groups = narrow(outputs / group_outputs, "groups");
  const Value taps = lower::dims_of(b, node.input(1), 0, 2);
  const Value grouped = b.reshape(node.input(1), b.concat({taps, b.ints({group_outputs, groups, -1})}, 0));
  const Value filter_shape = b.concat({b.ints({outputs}), taps, b.ints({-1})}, 0);
  return transposed(node, b.reshape(b.transpose(grouped, {3, 2, 0, 1, 4}), filter_shape), groups);
}

Values transpose_depthwise(Lowering& node) {
  return transposed(node, node.b.transpose(node.input(1), {2, 0, 1, 3}), depthwise_groups(node));
}

// The first version is given a tensor, of which only the shape matters.
template <bool kGivenShape>
Values transpose_conv3d(Lowering& node) {
  Builder& b = node.b;
  const DataFormat format(node, 3);
  const Value size = spatial_size(b, format, kGivenShape ? node.input(0) : b.shape(node.input(0)));
  const Value x = format.to_channels_last(node.input(2));
  return {format.from_channels_last(
      lower::transpose_conv3d(b, x, node.input(1), Value::kAbsent, size, window3d_of(node, format)))};
}

constexpr Mapping kMappings[] = {
    {"Conv", conv},
    {"Conv2D", conv2d},
    {"Conv2DBackpropInput", transpose_conv2d},
    {"Conv3D", conv3d},
    {"Conv3DBackpropInput", transpose_conv3d<false>},
    {"Conv3DBackpropInputV2", transpose_conv3d<true>},
    {"DepthwiseConv2dNative", depthwise},
    {"DepthwiseConv2dNativeBackpropInput", transpose_depthwise},
    {"FusedPadConv2D", pad_conv},
    {"FusedResizeAndPadConv2D", resize_pad_conv},
    {"_FusedConv2D", conv2d},
    {"_FusedConv3D", conv3d},
    {"_FusedDepthwiseConv2dNative", depthwise},
};

}  // namespace

Mappings convolution_mappings() { return kMappings; }

}  // namespace thimble::tf
