#include "ops/conv.h"

#include "ops/checks.h"
#include "ops/product.h"

namespace thimble {
namespace {

Status settle_fully_connected(const Node& node, ConvGeometry& geometry) {
  const Shape& x = node.input(0).shape;
  const Shape& weights = node.input(1).shape;
  THIMBLE_REQUIRE(x.rank() >= 1 && weights.rank() == 2 && x.back() == weights[1],
                  "an input of shape {} does not fit weights of shape {}", x, weights);
  geometry.y.input = geometry.y.output = static_cast<int>(x.product(0, x.rank() - 1));
  geometry.x.input = geometry.x.output = 1;
  geometry.clamp = node.attrs<FullyConnectedAttrs>().clamp;
  return {};
}

// `size` is the output's, or negative to work it out.
Status settle_transposed(Padding padding, WindowAxis axis, int64_t input, int64_t taps, int64_t size, Sweep& sweep) {
  if (size < 0) size = transposed_size(padding, axis, input, taps);
  THIMBLE_REQUIRE(size >= 0 && size <= kMaxElements, "an output size of {} is out of range", size);
  // No tap reaches the rows that negative padding adds.
  const int64_t added = padding == Padding::kExplicit ? std::clamp<int64_t>(-int64_t{axis.pad_after}, 0, size) : 0;
  axis.pad_after = std::max(axis.pad_after, 0);
  THIMBLE_TRY(settle_window(padding, axis, size, taps, false, sweep));
  const int longest = sweep.output;
  THIMBLE_TRY(settle_window(padding, axis, size - added, taps, false, sweep));
  THIMBLE_REQUIRE(sweep.output <= input && input <= longest, "an input size of {} cannot give an output size of {}",
                  input, size);
  sweep.input = static_cast<int>(size);
  sweep.output = static_cast<int>(input);
  return {};
}

Status settle_spatial(const Node& node, ConvGeometry& geometry) {
  THIMBLE_TRY(require_rank(node.input(0), 4, "the input"));
  THIMBLE_TRY(require_rank(node.input(1), 4, "the filter"));
  const auto attrs = node.attrs<ConvAttrs>();
  const Window& window = attrs.window;
  const Shape& x = node.input(0).shape;
  const Shape& filter = node.input(1).shape;
  THIMBLE_REQUIRE(attrs.groups > 0 && x[3] == filter[3] * attrs.groups && filter[0] % attrs.groups == 0,
                  "an input of shape {} does not fit a filter of shape {} in {} groups", x, filter, attrs.groups);
  geometry.batch = static_cast<int>(x[0]);
  geometry.groups = attrs.groups;
  geometry.clamp = attrs.clamp;
  if (node.op == Op::kConv) {
    THIMBLE_TRY(settle_window(window.padding, window.y, x[1], filter[1], false, geometry.y));
    return settle_window(window.padding, window.x, x[2], filter[2], false, geometry.x);
  }
  Shape size = {-1, -1};
  if (const Tensor* given = node.optional_input(3)) {
    THIMBLE_TRY(read_ints(*given, "the size", size));
    THIMBLE_REQUIRE(size.rank() == 2 && size.is_valid(), "size {} is not a height and a width", size);
  }
  THIMBLE_TRY(settle_transposed(window.padding, window.y, x[1], filter[1], size[0], geometry.y));
  return settle_transposed(window.padding, window.x, x[2], filter[2], size[1], geometry.x);
}

// The place in the node's input that a tap brings to an output, or -1.
int source_of(const Sweep& sweep, bool is_transposed, int out, int tap) {
  if (!is_transposed) return sweep.is_inside(sweep.position(out, tap)) ? sweep.position(out, tap) : -1;
  const int64_t distance = int64_t{out} - sweep.position(0, tap);
  const bool lands = distance >= 0 && distance % sweep.stride == 0 && distance / sweep.stride < sweep.output;
  return lands ? static_cast<int>(distance / sweep.stride) : -1;
}

}  // namespace

Status settle_conv(const Node& node, ConvGeometry& geometry) {
  geometry = {};
  THIMBLE_TRY(require_real(node));
  THIMBLE_TRY(node.op == Op::kFullyConnected ? settle_fully_connected(node, geometry) : settle_spatial(node, geometry));
  geometry.in_channels = static_cast<int>(node.input(0).shape.back());
  geometry.out_channels = static_cast<int>(node.input(1).shape[0]);
  const Tensor* bias = node.optional_input(2);
  THIMBLE_REQUIRE(bias == nullptr || bias->elements() == geometry.out_channels,
                  "a bias of shape {} does not fit {} output channels", bias->shape, geometry.out_channels);
  return require_ordered(geometry.clamp);
}

bool is_quantized_conv(const Node& node) {
  const Tensor& filter = node.input(1);
  const Tensor* bias = node.optional_input(2);
  return node.input(0).is_quantized_8bit() && node.output().is_quantized_8bit() && is_8bit(filter.type) &&
         filter.is_quantized() && (filter.quantization.count == 1 || filter.quantization.axis == 0) &&
         (bias == nullptr || bias->type == DType::kInt32);
}

float conv_multiplier(const Node& node, int output) {
  return node.input(0).quantization.scale() * node.input(1).quantization.scale(output) /
         node.output().quantization.scale();
}

Status infer_conv(const Node& node) {
  ConvGeometry geometry;
  THIMBLE_TRY(settle_conv(node, geometry));
  Shape shape = node.input(0).shape;
  shape[shape.rank() - 1] = geometry.out_channels;
  if (node.op != Op::kFullyConnected) {
    shape[1] = node.op == Op::kConv ? geometry.y.output : geometry.y.input;
    shape[2] = node.op == Op::kConv ? geometry.x.output : geometry.x.input;
  }
  node.output().shape = shape;
  return {};
}

Status evaluate_conv(const Node& node, Workspace& workspace) {
  ConvGeometry geometry;
  THIMBLE_TRY(settle_conv(node, geometry));
  const Sweep& y = geometry.y;
  const Sweep& x = geometry.x;
  const bool is_transposed = node.op == Op::kTransposeConv;
  const auto [in_height, out_height] = is_transposed ? std::pair(y.output, y.input) : std::pair(y.input, y.output);
  const auto [in_width, out_width] = is_transposed ? std::pair(x.output, x.input) : std::pair(x.input, x.output);
  const int inputs = geometry.group_inputs();
  const int outputs = geometry.group_outputs();
  const int depth = geometry.depth();

  const auto find_run = [&](int group, int pixel, int tap) -> int64_t {
    const int row = source_of(y, is_transposed, pixel / out_width % out_height, tap / x.taps);
    const int column = source_of(x, is_transposed, pixel % out_width, tap % x.taps);
    if (row < 0 || column < 0) return -1;
    const int64_t image = pixel / out_width / out_height;
    return (((image * in_height + row) * in_width + column) * geometry.groups + group) * inputs;
  };
  const auto find_weight = [&](int group, int column, int k) {
    return weight_offset(node.input(1).layout, depth, group * outputs + column, k);
  };
  return evaluate_product(node,
                          {.batches = geometry.groups,
                           .rows = geometry.batch * out_height * out_width,
                           .columns = outputs,
                           .runs = y.taps * x.taps,
                           .run_length = inputs,
                           .batch_stride = outputs,
                           .row_stride = geometry.out_channels,
                           .batches_are_groups = true,
                           .is_quantized = is_quantized_conv(node),
                           .clamp = geometry.clamp,
                           .find_run = find_run,
                           .find_weight = find_weight},
                          workspace);
}

Status infer_transpose_conv(const Node& node) { return infer_conv(node); }
Status evaluate_transpose_conv(const Node& node, Workspace& workspace) { return evaluate_conv(node, workspace); }
Status infer_fully_connected(const Node& node) { return infer_conv(node); }
Status evaluate_fully_connected(const Node& node, Workspace& workspace) { return evaluate_conv(node, workspace); }

}  // namespace thimble
