#include "import/tflite/mappings/layers.h"

#include "import/common/arithmetic.h"
#include "import/common/images.h"
#include "import/common/matrices.h"
#include "import/common/volumes.h"
#include "ops/conv.h"

namespace thimble::tflite {
namespace {

Padding padding_of(PaddingCode code) { return code == PaddingCode::kSame ? Padding::kSame : Padding::kExplicit; }

template <class Options>
Window window_of(const Lowering& node) {
  Window window = {padding_of(node[Options::kPadding]), {node[Options::kStrideY]}, {node[Options::kStrideX]}};
  if constexpr (requires { Options::kDilationY; }) {
    window.y.dilation = node[Options::kDilationY];
    window.x.dilation = node[Options::kDilationX];
  }
  return window;
}

lower::Window3d window_3d(const Lowering& node) {
  const Window plane = window_of<options::Conv3d>(node);
  return {plane.padding, {node[options::Conv3d::kStrideZ], node[options::Conv3d::kDilationZ]}, plane.y, plane.x};
}

// LiteRT adds an integer bias straight to the sum of products, whatever the file says of its scale.
Value scaled_bias(Builder& b, Value bias, Value x, Value weights) {
  if (bias == Value::kAbsent || !is_integer(b.type(bias)) || !b.encoding(x).is_quantized()) return bias;
  Encoding encoding = b.type(bias);
  encoding.scales = b.encoding(weights).is_quantized() ? b.encoding(weights).scales : std::vector{kLeastScale};
  for (float& scale : encoding.scales) scale = std::max(scale * b.encoding(x).scales[0], kLeastScale);
  encoding.zero_points.resize(encoding.scales.size());
  return reinterpret(b, b.reshape(bias, Dims{-1}), encoding);
}

template <class Options>
Values convolve(Lowering& node, Op kind, Values inputs, int64_t groups) {
  inputs[2] = scaled_bias(node.b, inputs[2], inputs[0], inputs[1]);
  const ConvAttrs attrs = {window_of<Options>(node), static_cast<int32_t>(groups),
                           clamp_of(node[Options::kActivation])};
  return node.emit(kind, attrs, std::move(inputs));
}

// Blocks of 4 outputs by 16 inputs lie together, and are int8.
Value unshuffle(Builder& b, Value weights) {
  const Encoding stored = b.encoding(weights);
  expect(stored.scales.size() == 1, "shuffled weights need one scale");
  const Value signed_weights = reinterpret(b, weights, {DType::kInt8, stored.scales[0], 0});
  const Value blocks = b.reshape(signed_weights, Dims{-1, b.static_dim(weights, 1) / 16, 4, 16});
  return b.reshape(b.transpose(blocks, {0, 2, 1, 3}), b.shape(weights));
}

PoolAttrs pool_attrs(const Lowering& node, PoolFn function) {
  return {.function = function,
          .height = node[options::Pool::kHeight],
          .width = node[options::Pool::kWidth],
          .window = window_of<options::Pool>(node),
          .clamp = clamp_of(node[options::Pool::kActivation])};
}

template <class Options>
Values resize(Lowering& node, ResizeMode mode) {
  return {lower::resize(node.b, node.input_like_output(0), node.input(1), mode, node[Options::kAlignCorners],
                        node[Options::kHalfPixelCenters])};
}

}  // namespace

Value dynamic_range_input(const Lowering& node, size_t index) {
  const Value weights = node.input(index);
  Encoding encoding = node.b.encoding(weights);
  if (!is_8bit(encoding.type) || !encoding.is_quantized()) return weights;
  if (node.input_tensor(index).type == TensorType::kUInt4) return weights;
  encoding.type = DType::kInt8;
  std::ranges::fill(encoding.zero_points, 0);
  return reinterpret(node.b, weights, encoding);
}

Value weights_input(const Lowering& node, size_t index, Value x) {
  return is_float(node.b.type(x)) ? dynamic_range_input(node, index) : node.input(index);
}

Value dense(Builder& b, Value x, Value weights, Value bias, const Encoding& output, const Clamp& clamp) {
  return b.emit(Op::kFullyConnected, FullyConnectedAttrs{clamp}, {x, weights, bias}, output);
}

Values conv_2d(Lowering& node) {
  const Value x = node.input(0);
  const int64_t groups = std::max<int64_t>(node.channels(0) / std::max<int64_t>(node.channels(1), 1), 1);
  return convolve<options::Conv>(node, Op::kConv, {x, weights_input(node, 1, x), node.optional_input(2)},
                                 node.channels(1) > 0 ? groups : 1);
}

Values depthwise_conv_2d(Lowering& node) {
  const Value x = node.input(0);
  const Value filter = node.b.transpose(weights_input(node, 1, x), {3, 1, 2, 0});
  // LiteRT goes by the shapes, since some converters stored a wrong multiplier.
  const int64_t multiplier = std::max(node[options::DepthwiseConv::kMultiplier], 1);
  const int64_t groups = node.channels(0) > 0 ? node.channels(0) : node.channels(1) / multiplier;
  return convolve<options::DepthwiseConv>(node, Op::kConv, {x, filter, node.optional_input(2)}, groups);
}

Values transpose_conv(Lowering& node) {
  const Value x = node.input(2);
  const Value size = node.b.slice(node.input(0), 0, 1, 3);
  return convolve<options::TransposeConv>(node, Op::kTransposeConv,
                                          {x, weights_input(node, 1, x), node.optional_input(3), size}, 1);
}

Values conv_3d(Lowering& node) {
  const Value sums = lower::conv3d(node.b, node.input(0), node.input(1), node.optional_input(2), window_3d(node));
  return {activate(node.b, sums, node[options::Conv3d::kActivation])};
}

Values conv_3d_transpose(Lowering& node) {
  const Value size = node.b.slice(node.list_input(0), 0, 1, 4);
  const Value sums =
      lower::transpose_conv3d(node.b, node.input(2), node.input(1), node.optional_input(3), size, window_3d(node));
  return {activate(node.b, sums, node[options::Conv3d::kActivation])};
}

Values fully_connected(Lowering& node) {
  Builder& b = node.b;
  Value x = node.input(0);
  Value weights = weights_input(node, 1, x);
  if (node[options::FullyConnected::kIsShuffled]) weights = unshuffle(b, weights);
  const int64_t depth = b.static_dim(weights, 1);
  const bool is_flat = b.has_rank(x) && b.rank(x) == 2 && depth > 0 && node.channels(0) == depth;
  if (!node[options::FullyConnected::kKeepsRank] && !is_flat) {
    x = b.reshape(x, b.concat({b.ints({-1}), b.dim(weights, 1)}, 0));
  }
  const Activation activation = node[options::FullyConnected::kActivation];
  const Value bias = scaled_bias(b, node.optional_input(2), x, weights);
  const Value sums = dense(b, x, weights, bias, stated_encoding(node.output_tensor()), clamp_of(activation));
  return {activation >= Activation::kTanh ? activate(b, sums, activation) : sums};
}

Values batch_matmul(Lowering& node) {
  // An int32 result is the bare sum of the stored integers' products.
  const bool is_bare = node.output().type == DType::kInt32;
  const Value left = is_bare ? node.plain_input(0) : node.input(0);
  const Value right = is_bare ? node.plain_input(1) : weights_input(node, 1, left);
  return {lower::matmul(node.b, left, right, node[options::BatchMatMul::kTransposeLeft],
                        node[options::BatchMatMul::kTransposeRight], node.output())};
}

Values max_pool_2d(Lowering& node) {
  return node.emit(Op::kPool, pool_attrs(node, PoolFn::kMax), {node.input_like_output(0)});
}

Values average_pool_2d(Lowering& node) {
  return node.emit(Op::kPool, pool_attrs(node, PoolFn::kAverage), {node.input_like_output(0)});
}

Values l2_pool_2d(Lowering& node) {
  Builder& b = node.b;
  PoolAttrs attrs = pool_attrs(node, PoolFn::kAverage);
  attrs.clamp = {};
  const Value mean = b.emit(Op::kPool, attrs, {b.unary(UnaryFn::kSquare, lower::dequantized(b, node.input(0)))});
  return {activate(b, b.unary(UnaryFn::kSqrt, mean), node[options::Pool::kActivation])};
}

Values resize_bilinear(Lowering& node) { return resize<options::ResizeBilinear>(node, ResizeMode::kBilinear); }

Values resize_nearest_neighbor(Lowering& node) { return resize<options::ResizeNearest>(node, ResizeMode::kNearest); }

}  // namespace thimble::tflite
