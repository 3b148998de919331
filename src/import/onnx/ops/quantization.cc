// Quantizing, dequantizing, and the layers that take integers.
#include <cfloat>

#include "import/onnx/mappings.h"
#include "import/onnx/ops/layers.h"
#include "import/onnx/ops/quantizer.h"

namespace thimble::onnx {
namespace {

Quantizer linear_quantizer(const Lowering& node) {
  expect(node.small("block_size", 0) >= 0, "the block size is negative");
  return {node.b, node.input(1), node.optional_input(2), node.small("axis", 1), node.small("block_size", 0)};
}

Operands quantize_linear(Lowering& node) {
  return {linear_quantizer(node).quantize(
      node.input(0), node.dtype("output_dtype", node.has_input(2) ? node.element(2) : DType::kUInt8))};
}

Operands dequantize_linear(Lowering& node) {
  Builder& b = node.b;
  const Quantizer quantizer = linear_quantizer(node);
  const Value integers = node.input(0);
  Operand result = quantizer.dequantize(integers);
  result.element = node.dtype("output_dtype", node.element(1));
  expect(computed_as(*result.element) == DType::kFloat32, "it cannot give {}", *result.element);
  if (b.is_constant(integers) && is_8bit(b.type(integers)))
    result.quantized = quantizer.encoded(integers).value_or(kAbsent);
  return {result};
}

Operands dynamic_quantize_linear(Lowering& node) {
  const Quantizer quantizer = fitted_quantizer(node.b, node.input(0));
  return {quantizer.quantize(node.input(0), DType::kUInt8), quantizer.scale, quantizer.zero_point};
}

// `multiply` takes the two sides less their zero points, each of which may be a vector along an axis.
Operands integer_product(const Lowering& node, int input_axis, int weight_axis,
                         FunctionRef<Value(Value, Value)> multiply) {
  Builder& b = node.b;
  const Quantizer input = {b, b.scalar(1), node.optional_input(2), input_axis};
  Quantizer weights = {b, b.scalar(1), node.optional_input(3), weight_axis};
  if (!node.is_only_cast_to_float(0))
    return {multiply(input.centered(node.input(0), DType::kInt32), weights.centered(node.input(1), DType::kInt32))};
  // Sums that are to be rounded to float32 anyway, as in a dynamically quantized model, can use its tuned kernels.
  if (weights.zero_point != kAbsent) weights.scale = b.broadcast(weights.scale, b.shape(weights.zero_point));
  return {typed(b, multiply(input.centered(node.input(0), DType::kFloat32), weights.weights(node.input(1))))};
}

Operands matmul_integer(Lowering& node) {
  return integer_product(node, -2, -1, [&](Value x, Value weights) { return matrix_product(node.b, x, weights); });
}

Operands conv_integer(Lowering& node) {
  return integer_product(node, 1, 0, [&](Value x, Value filter) { return convolve(node, x, filter, kAbsent); });
}

// The inputs are the two sides and the result, each with its scale and zero point. `multiply` takes the sides and the
// result's encoding.
Operands quantized_product(const Lowering& node, int input_axis, int weight_axis,
                           FunctionRef<Value(Value, Value, const Encoding&)> multiply,
                           FunctionRef<Value(Value)> by_output) {
  Builder& b = node.b;
  const Quantizer input = quantizer_at(node, 1, input_axis);
  const Quantizer weights = quantizer_at(node, 4, weight_axis);
  const Quantizer output = quantizer_at(node, 6, input_axis);
  const std::optional<Value> x = input.encoded(node.input(0));
  const std::optional<Value> encoded_weights = weights.encoded(node.input(3));
  const std::optional<Encoding> result = output.encoding(node.element(7), node.input(0));
  if (x && encoded_weights && result && b.encoding(*x).scales.size() == 1 && result->scales.size() == 1)
    return {plain(b, multiply(*x, *encoded_weights, *result))};

  const Value sums = multiply(input.centered(node.input(0), DType::kInt32),
                              weights.centered(node.input(3), DType::kInt32), DType::kInt32);
  const Quantizer by_input = {b, input.scale, kAbsent, input_axis};
  return {output.quantize(by_input.dequantize(sums) * by_output(weights.scale), node.element(7))};
}

Operands qlinear_matmul(Lowering& node) {
  const auto multiply = [&](Value x, Value weights, const Encoding& result) {
    return matrix_product(node.b, x, weights, result);
  };
  return quantized_product(node, -2, -1, multiply, [](Value scales) { return scales; });
}

// An int32 bias counts in the product of the two sides' steps.
Value encoded_bias(Builder& b, Value bias, Value x, Value filter) {
  if (bias == kAbsent || !b.encoding(x).is_quantized()) return bias;
  Encoding encoding(DType::kInt32);
  for (const float scale : b.encoding(filter).scales)
    encoding.scales.push_back(std::max(scale * b.encoding(x).scales[0], FLT_MIN));
  encoding.zero_points.resize(encoding.scales.size());
  return b.emit(Op::kReinterpret, {}, {bias}, encoding);
}

Operands qlinear_conv(Lowering& node) {
  const auto multiply = [&](Value x, Value filter, const Encoding& result) {
    return convolve(node, x, filter, encoded_bias(node.b, node.optional_input(8), x, filter), result);
  };
  const auto by_output = [&](Value scales) {
    return Value(Expr(node.b, scales).flat().unsqueeze(iota(1, node.b.rank(node.input(3)) - 1)));
  };
  return quantized_product(node, 1, 0, multiply, by_output);
}

constexpr Mapping kMappings[] = {
    {"ConvInteger", conv_integer},
    {"DequantizeLinear", dequantize_linear},
    {"DynamicQuantizeLinear", dynamic_quantize_linear},
    {"MatMulInteger", matmul_integer},
    {"QLinearConv", qlinear_conv},
    {"QLinearMatMul", qlinear_matmul},
    {"QuantizeLinear", quantize_linear},
    {"com.microsoft.DequantizeLinear", dequantize_linear},
    {"com.microsoft.QuantizeLinear", quantize_linear},
};

}  // namespace

Mappings quantization_mappings() { return kMappings; }

}  // namespace thimble::onnx
