// Folds a constant scale or shift of each channel, such as a bias or a batch norm, into the weights before it.
#include "ops/conv.h"
#include "ops/normalize.h"
#include "optimize/passes.h"

namespace thimble {
namespace {

bool is_float_constant(const Rewriter& rewriter, Value value) {
  return rewriter.is_constant(value) && rewriter.type(value) == DType::kFloat32;
}

bool is_open_product(const GraphNode& node) {
  if (node.op == Op::kFullyConnected) return node.attrs<FullyConnectedAttrs>().clamp.is_open();
  if (node.op == Op::kNormalize) return node.attrs<NormalizeAttrs>().clamp.is_open();
  return (node.op == Op::kConv || node.op == Op::kTransposeConv) && node.attrs<ConvAttrs>().clamp.is_open();
}

// A lone scale of an image's channels, as a depthwise Conv that can take the shift after it in the same pass.
GraphNode as_depthwise(Rewriter& rewriter, const GraphNode& node) {
  const auto attrs = node.attrs<BinaryAttrs>();
  const Value x = node.inputs[0];
  const Value scales = node.inputs[1];
  if (attrs.function != BinaryFn::kMultiply || !attrs.clamp.is_open() || !is_float_constant(rewriter, scales) ||
      rewriter.type(x) != DType::kFloat32 || !rewriter.has_rank(x) || rewriter.rank(x) != 4) {
    return node;
  }
  const int64_t channels = rewriter.static_dim(x, 3);
  const Shape shape(*rewriter.info(scales).dims);
  if (channels < kPanelWidth || shape.elements() != channels || shape.back() != channels || shape.rank() > 4)
    return node;
  const Value filter = rewriter.reshape(scales, Dims{channels, 1, 1, 1});
  return {Op::kConv,
          node.name,
          encode_attrs(ConvAttrs{.groups = static_cast<int32_t>(channels)}),
          {x, filter},
          node.outputs};
}

// The node that makes `x`, if it has constant weights and a bias that can take more. A norm's weights are its scale.
std::optional<GraphNode> open_product(Rewriter& rewriter, Value x) {
  const GraphNode* found = rewriter.graph().producer(x);
  if (found == nullptr || !rewriter.is_private(x) || rewriter.type(x) != DType::kFloat32) return std::nullopt;
  GraphNode node = *found;
  if (node.op == Op::kBinary) node = as_depthwise(rewriter, node);
  if (!is_open_product(node)) return std::nullopt;
  node.inputs.resize(std::max<size_t>(node.inputs.size(), 3), Value::kAbsent);
  if (node.inputs[1] == Value::kAbsent) {
    node.inputs[1] = rewriter.broadcast(rewriter.scalar(1), rewriter.dim(x, -1));
  }
  const Value bias = node.inputs[2];
  if (!rewriter.is_constant(node.inputs[1]) || rewriter.rank(node.inputs[1]) < 1 ||
      (bias != Value::kAbsent && !is_float_constant(rewriter, bias))) {
    return std::nullopt;
  }
  return node;
}

// The constant's number for each channel of `x`, if it has no others and broadcasting would leave x's shape alone.
std::optional<std::vector<float>> by_channel(const Rewriter& rewriter, Value constant, Value x, size_t channels) {
  if (!is_float_constant(rewriter, constant) ||
      rewriter.rank(constant) > (rewriter.has_rank(x) ? rewriter.rank(x) : 1)) {
    return std::nullopt;
  }
  const std::span<const float> numbers = rewriter.info(constant).constant->as<float>();
  if (!std::all_of(numbers.begin(), numbers.end(), [](float number) { return std::isfinite(number); }))
    return std::nullopt;
  if (numbers.size() == 1) return std::vector(channels, numbers[0]);
  if (numbers.size() != channels || rewriter.static_dim(constant, -1) != std::ssize(numbers)) return std::nullopt;
  return std::vector(numbers.begin(), numbers.end());
}

Value scaled_weights(Rewriter& rewriter, Value weights, const std::vector<float>& scales) {
  const ValueInfo& info = rewriter.info(weights);
  const std::span<const float> old = info.constant->as<float>();
  std::vector<float> scaled(old.begin(), old.end());
  const size_t depth = scaled.size() / scales.size();
  for (size_t channel = 0; channel < scales.size(); ++channel) {
    for (float& weight : std::span(scaled).subspan(channel * depth, depth)) weight *= scales[channel];
  }
  return rewriter.constant(DType::kFloat32, *info.dims, Constant::own(std::move(scaled)));
}

}  // namespace

Value fold_affine(Rewriter& rewriter, const GraphNode& node) {
  if (node.op != Op::kBinary || rewriter.type(node.outputs[0]) != DType::kFloat32) return Value::kAbsent;
  const auto attrs = node.attrs<BinaryAttrs>();
  const bool is_swapped = rewriter.is_constant(node.inputs[0]);
  if (attrs.function > BinaryFn::kMultiply || (is_swapped && attrs.function == BinaryFn::kSubtract))
    return Value::kAbsent;
  const Value x = node.inputs[is_swapped ? 1 : 0];
  std::optional<GraphNode> product = open_product(rewriter, x);
  if (!product || (attrs.function == BinaryFn::kMultiply && !is_float_constant(rewriter, product->inputs[1]))) {
    return Value::kAbsent;
  }
  const auto channels = static_cast<size_t>(rewriter.static_dim(product->inputs[1], 0));
  const auto numbers = by_channel(rewriter, node.inputs[is_swapped ? 0 : 1], x, channels);
  if (!numbers || channels == 0) return Value::kAbsent;

  std::vector<float> bias(channels);
  if (const Value given = product->inputs[2]; given != Value::kAbsent) {
    const std::span<const float> old = rewriter.info(given).constant->as<float>();
    if (old.size() != channels) return Value::kAbsent;
    bias.assign(old.begin(), old.end());
  }
  for (size_t channel = 0; channel < channels; ++channel) {
    const float number = (*numbers)[channel];
    if (attrs.function == BinaryFn::kMultiply) {
      bias[channel] *= number;
    } else {
      bias[channel] += attrs.function == BinaryFn::kAdd ? number : -number;
    }
  }
  if (attrs.function == BinaryFn::kMultiply)
    product->inputs[1] = scaled_weights(rewriter, product->inputs[1], *numbers);
  product->inputs[2] =
      rewriter.constant(DType::kFloat32, {static_cast<int64_t>(channels)}, Constant::own(std::move(bias)));
  const Value folded = rewriter.emit_again(*product, DType::kFloat32);
  return attrs.clamp.is_open() ? folded : rewriter.clamp(folded, attrs.clamp.low, attrs.clamp.high);
}

}  // namespace thimble
