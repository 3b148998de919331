// Plans Conv, TransposeConv and FullyConnected.
#include "backends/opencl/product.h"

#include "backends/opencl/formulas.h"
#include "opencl_texts.h"
#include "ops/conv.h"

namespace thimble::opencl {
namespace {

constexpr Source kConv = {"conv", {text::formula, text::product, text::conv}};
constexpr Source kDepthwise = {"depthwise", {text::formula, text::product, text::depthwise}};

// The sweep is of the convolution that this one reverses.
Axis transposed_axis(const Sweep& sweep) {
  return {sweep.output,    sweep.input,       sweep.taps,   1,
          -sweep.dilation, -sweep.pad_before, sweep.stride, ceil_div(sweep.input, sweep.stride)};
}

Axis pointwise_axis(int size) { return axis_of({.input = size, .output = size}); }

// One launch of either kernel.
struct Convolution {
  void define(int pixels, Text& defines) const {
    const bool is_quantized = x.format.kind == kByte;
    defines.format(
        "#define PIXELS {}\n#define INPUT {}\n#define WEIGHTS {}\n#define ORDER {}\n#define IS_QUANTIZED {}\n",
        {pixels, x.format.kind, weights.format.kind, order, is_quantized});
    define_formulas(is_quantized ? Family::kRare : Family::kActivation, nullptr, defines);
  }

  ConvArgs finished_args() const {
    ConvArgs all = args;
    all.input = x.format;
    all.weight_flip = weights.format.flip;
    all.finish = epilogue.finish;
    return all;
  }

  void launch_dense(Recorder& recorder) const {
    const Tiles& tiles = recorder.tiles();
    const int64_t count = int64_t{args.images} * args.y.per_phase * args.x.per_phase;
    const int pixels = 2 * count > tiles.conv_pixels ? tiles.conv_pixels : 1;
    Text defines;
    define(pixels, defines);
    // Unpacking bytes takes registers of its own.
    const int lanes = x.format.kind == kByte || args.outputs <= tiles.lanes ? tiles.lanes : tiles.conv_lanes;
    const int64_t layers =
        int64_t{args.slices.places} * std::min(args.y.phases, args.y.output) * std::min(args.x.phases, args.x.output);
    recorder.launch(
        {kConv, lanes, {ceil_div(args.outputs, lanes), ceil_div<int64_t>(count, pixels), layers}, defines.c_str()},
        {epilogue.y, epilogue.scales, epilogue.bias, epilogue.residual, epilogue.operand, x, weights, padding},
        finished_args());
  }

  void launch_depthwise(Recorder& recorder) const {
    const Tiles& tiles = recorder.tiles();
    Text defines;
    define(tiles.conv_pixels, defines);
    const int64_t count = int64_t{args.images} * args.y.output * ceil_div(args.x.output, tiles.conv_pixels);
    recorder.launch({kDepthwise, tiles.lanes, {ceil_div(args.outputs, tiles.lanes), count, 1}, defines.c_str()},
                    {epilogue.y, epilogue.scales, epilogue.bias, epilogue.residual, epilogue.operand, x, weights},
                    finished_args());
  }

  Status take(Recorder& recorder, const Fused& fused, ConvGeometry& geometry) {
    const Node& node = *fused.first;
    THIMBLE_TRY(settle_conv(node, geometry));
    const auto axis = node.op == Op::kTransposeConv ? transposed_axis : axis_of;
    args.y = axis(geometry.y);
    args.x = axis(geometry.x);
    args.images = geometry.batch;
    x = recorder.read(node.input(0));
    weights = recorder.read_weights(node.input(1));
    return epilogue.take(recorder, fused, geometry.clamp, true);
  }

  ConvArgs args = {};
  int order = kByOutput;
  Operand x;
  Operand weights;
  Operand padding;
  Epilogue epilogue;
};

// A pixel of the input's zeros. Few sizes are used, so that layers share them.
Status make_padding(Recorder& recorder, const Format& format, int channels, Operand& padding) {
  size_t size = 1024;
  while (size / sizeof(float) < static_cast<size_t>(channels)) size *= 2;
  Array<uint8_t> bytes;
  THIMBLE_TRY(bytes.create(size));
  std::fill(bytes.begin(), bytes.end(), static_cast<uint8_t>(format.zero ^ format.flip));
  padding = recorder.table(std::as_bytes(bytes.span()));
  return {};
}

int groups_of(const Node& node) { return node.op == Op::kFullyConnected ? 1 : node.attrs<ConvAttrs>().groups; }

}  // namespace

void launch_product(Recorder& recorder, const MatrixProduct& product, const Epilogue& epilogue) {
  const Matrices& b = product.b;
  const bool is_by_depth = b.column_stride == 1;
  Convolution conv = {{}, is_by_depth ? kByDepth : kByOutput, product.a.operand, b.operand, {}, epilogue};
  ConvArgs& args = conv.args;
  args.slices = walk_through(product.batch, {product.a.batch_strides, b.batch_strides, product.y.batch_strides});
  args.slices.starts[0] = static_cast<int>(product.a.start);
  args.slices.starts[1] = static_cast<int>(b.start);
  args.slices.starts[2] = static_cast<int>(product.y.start);
  args.y = pointwise_axis(1);
  args.x = pointwise_axis(product.rows);
  args.images = 1;
  args.inputs = product.depth;
  args.outputs = product.columns;
  args.input_stride = static_cast<int>(product.a.row_stride);
  args.output_stride = static_cast<int>(product.y.row_stride);
  args.block_stride = is_by_depth ? kPanelWidth : static_cast<int>(b.column_stride);
  args.depth_stride = static_cast<int>(b.row_stride);
  conv.launch_dense(recorder);
}

bool has_product_types(const Node& node) {
  const Tensor& weights = node.input(1);
  const Tensor* bias = node.optional_input(2);
  const bool is_by_output = node.op != Op::kMatMul && weights.quantization.axis == 0;
  const bool has_bytes =
      is_8bit(weights.type) && weights.is_quantized() && (weights.quantization.count == 1 || is_by_output);
  if (is_quantized_conv(node)) return has_bytes;
  return is_float32(node.input(0)) && is_float32(node.output()) && (is_float32(weights) || has_bytes) &&
         (bias == nullptr || is_float32(*bias));
}

bool accepts_depthwise(const Node& node) {
  if (node.op != Op::kConv || !has_product_types(node)) return false;
  const Tensor& weights = node.input(1);
  return weights.is_constant && weights.layout == Layout::kPlain && weights.rank() == 4 && weights.shape[3] == 1 &&
         weights.shape[0] == groups_of(node);
}

Status plan_depthwise(Recorder& recorder, const Fused& fused) {
  Convolution conv;
  ConvGeometry geometry;
  THIMBLE_TRY(conv.take(recorder, fused, geometry));
  conv.args.outputs = geometry.out_channels;
  conv.launch_depthwise(recorder);
  return {};
}

bool accepts_conv(const Node& node) {
  return (node.op == Op::kConv || node.op == Op::kTransposeConv || node.op == Op::kFullyConnected) &&
         has_product_types(node) && (node.input(1).layout == Layout::kPlain || groups_of(node) == 1);
}

Status plan_conv(Recorder& recorder, const Fused& fused) {
  Convolution conv;
  ConvGeometry geometry;
  THIMBLE_TRY(conv.take(recorder, fused, geometry));
  ConvArgs& args = conv.args;
  args.inputs = geometry.group_inputs();
  args.outputs = geometry.group_outputs();
  args.input_stride = geometry.in_channels;
  args.output_stride = geometry.out_channels;
  args.slices = walk_through(
      {geometry.groups}, {{args.inputs}, {int64_t{args.outputs} * geometry.depth()}, {args.outputs}, {args.outputs}});
  const Layout layout = fused.first->input(1).layout;
  conv.order = layout == Layout::kPlain ? kByOutput : (layout == Layout::kPanels ? kByDepth : kByWords);
  args.depth_stride = layout == Layout::kPlain ? 1 : kPanelWidth;
  args.block_stride = geometry.depth() * args.depth_stride;
  THIMBLE_TRY(
      make_padding(recorder, conv.x.format, fused.first->op == Op::kFullyConnected ? 0 : args.inputs, conv.padding));
  conv.launch_dense(recorder);
  return {};
}

}  // namespace thimble::opencl
