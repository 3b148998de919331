// ONNX Runtime's quantized operators. Each is the float one between its quantizers, which the optimizer fuses.
#include "import/common/matrices.h"
#include "import/onnx/mappings.h"
#include "import/onnx/ops/layers.h"
#include "import/onnx/ops/quantizer.h"

namespace thimble::onnx {
namespace {

// With the scale and zero point at `scale`, in the type of input `like`.
Operands quantized_result(const Lowering& node, Value real, size_t scale, size_t like = 0) {
  return {quantizer_at(node, scale).quantize(real, node.element(node.has_input(scale + 1) ? scale + 1 : like))};
}

template <BinaryFn kFunction>
Operands binary(Lowering& node) {
  return quantized_result(node, dequantized_input(node, 0).apply(kFunction, dequantized_input(node, 3)), 6);
}

Operands sigmoid(Lowering& node) {
  return quantized_result(node, dequantized_input(node, 0).apply(UnaryFn::kSigmoid), 3);
}

Operands leaky_relu(Lowering& node) {
  return quantized_result(node,
                          node.b.unary(UnaryFn::kLeakyRelu, dequantized_input(node, 0), node.real("alpha", 0.01F)), 3);
}

Operands softmax(Lowering& node) {
  Builder& b = node.b;
  const Value x = dequantized_input(node, 0);
  const int axis = node.small("axis", -1);
  if (node.integer("opset") < 13 && axis != -1 && lower::positive_axis(b, x, axis) != b.rank(x) - 1)
    node.refuse("several axes");
  return quantized_result(node, b.emit(Op::kSoftmax, SoftmaxAttrs{axis}, {x}), 3);
}

template <bool kGlobal>
Operands pool(Lowering& node) {
  Builder& b = node.b;
  const bool is_last = node.flag("channels_last");
  const Value x = is_last ? lower::to_channels_first(b, dequantized_input(node, 0)) : Value(dequantized_input(node, 0));
  const Value pooled = kGlobal ? lower::global_pool(b, PoolFn::kAverage, x) : average_pool(node, x);
  return quantized_result(node, is_last ? lower::to_channels_last(b, pooled) : pooled, 3);
}

Operands concat(Lowering& node) {
  Values parts;
  for (size_t input = 2; input < node.operands().size(); input += 3) parts.push_back(dequantized_input(node, input));
  return quantized_result(node, node.b.concat(parts, node.small("axis")), 0, 2);
}

Operands where(Lowering& node) {
  return quantized_result(node, dequantized_input(node, 1).where(node.input(0), dequantized_input(node, 4)), 7, 1);
}

Operands general_product(Lowering& node) {
  Builder& b = node.b;
  const Value weights = quantizer_at(node, 4, node.flag("transB") ? 0 : 1).weights(node.input(3));
  const Value bias =
      node.has_input(6)
          ? Value(node.input(6).to(DType::kFloat32) * (node.input(1) * node.input(4) * node.real("alpha", 1)))
          : kAbsent;
  const Value sums = gemm(node, dequantized_input(node, 0), weights, bias);
  return node.has_input(7) ? quantized_result(node, sums, 7) : Operands{typed(b, sums)};
}

Operands with_bias(const Lowering& node, Value sums, size_t bias) {
  return {node.has_input(bias) ? node.b.add(sums, node.input(bias)) : sums};
}

Operands dynamic_quantize_matmul(Lowering& node) {
  const Quantizer input = fitted_quantizer(node.b, node.input(0));
  const Value x = input.dequantize(input.quantize(node.input(0), DType::kUInt8));
  return with_bias(node, matrix_product(node.b, x, quantizer_at(node, 2, -1).weights(node.input(1))), 4);
}

Operands matmul_integer_to_float(Lowering& node) {
  const Quantizer input = {node.b, node.input(2), node.optional_input(4), -1};
  const Quantizer weights = {node.b, node.input(3), node.optional_input(5), -1};
  return with_bias(node, matrix_product(node.b, input.dequantize(node.input(0)), weights.weights(node.input(1))), 6);
}

// ONNX Runtime also rounds the input and the state to 8 bits, so this is nearer to the float model.
Operands dynamic_quantize_lstm(Lowering& node) {
  const auto weights = [&](size_t input, size_t scale) {
    const auto by_direction = [&](size_t parameter) {
      return node.input(parameter).reshape({node.b.static_dim(node.input(input), 0), 1, -1});
    };
    const Quantizer quantizer = {node.b, by_direction(scale), by_direction(scale + 1)};
    return node.b.transpose(quantizer.dequantize(node.input(input)), {0, 2, 1});
  };
  return lstm_with(node, weights(1, 8), weights(2, 10));
}

// Rows of codes, lowest bits first, each of which starts at a whole byte.
class Codes {
 public:
  Codes(const Builder& b, Value packed, int64_t rows, int64_t length, int bits)
      : bytes_(b.info(packed).constant->as<uint8_t>()), row_bytes_(ceil_div(length * bits, int64_t{8})), bits_(bits) {
    expect(b.type(packed) == DType::kUInt8 && std::ssize(bytes_) == rows * row_bytes_,
           "its weights or zero points do not fit K, N and the block size");
  }

  int at(int64_t row, int64_t index) const {
    return (bytes_[static_cast<size_t>(row * row_bytes_ + index * bits_ / 8)] >> (index * bits_ % 8)) &
           ((1 << bits_) - 1);
  }

 private:
  std::span<const uint8_t> bytes_;
  int64_t row_bytes_;
  int bits_;
};

// [N, K]. Folding nodes to the same end would keep several copies of every weight.
Value widened_weights(const Lowering& node, int bits) {
  Builder& b = node.b;
  const int64_t depth = node.small("K");
  const int64_t outputs = node.small("N");
  const int64_t block = node.small("block_size");
  expect(depth > 0 && outputs > 0 && block > 0, "K, N and the block size must be positive");
  const int64_t blocks = ceil_div(depth, block);
  const Codes codes(b, node.input(1), outputs, blocks * block, bits);
  const std::vector<double> scales = *b.known_reals(node.input(2));
  std::vector<double> zero_points(scales.size(), 1 << (bits - 1));
  if (node.has_input(3) && is_float(node.input(3).type())) zero_points = *b.known_reals(node.input(3));
  expect(std::ssize(scales) == outputs * blocks && zero_points.size() == scales.size(),
         "its scales do not fit its blocks");
  std::optional<Codes> zero_codes;
  if (node.has_input(3) && !is_float(node.input(3).type())) zero_codes.emplace(b, node.input(3), outputs, blocks, bits);

  std::vector<float> weights;
  weights.reserve(static_cast<size_t>(outputs * depth));
  for (int64_t row = 0; row < outputs; ++row) {
    for (int64_t first = 0; first < depth; first += block) {
      const auto place = static_cast<size_t>(row * blocks + first / block);
      const double zero_point = zero_codes ? zero_codes->at(row, first / block) : zero_points[place];
      for (int64_t index = first; index < std::min(first + block, depth); ++index) {
        weights.push_back(static_cast<float>((codes.at(row, index) - zero_point) * scales[place]));
      }
    }
  }
  return b.constant(DType::kFloat32, {outputs, depth}, Constant::own(std::move(weights)));
}

Operands matmul_n_bits(Lowering& node) {
  const int bits = node.small("bits", 4);
  if (bits != 2 && bits != 4 && bits != 8) node.refuse(std::to_string(bits) + " bits");
  if (node.has_input(4)) node.refuse("g_idx");
  for (size_t input = 1; input <= 3; ++input) {
    if (node.has_input(input) && !node.b.is_constant(node.input(input))) node.refuse("weights that are computed");
  }
  return with_bias(node, lower::matmul(node.b, node.input(0), widened_weights(node, bits), false, true), 5);
}

constexpr Mapping kMappings[] = {
    {"com.microsoft.DynamicQuantizeLSTM", dynamic_quantize_lstm},
    {"com.microsoft.DynamicQuantizeMatMul", dynamic_quantize_matmul},
    {"com.microsoft.MatMulIntegerToFloat", matmul_integer_to_float},
    {"com.microsoft.MatMulNBits", matmul_n_bits},
    {"com.microsoft.QGemm", general_product},
    {"com.microsoft.QLinearAdd", binary<BinaryFn::kAdd>},
    {"com.microsoft.QLinearAveragePool", pool<false>},
    {"com.microsoft.QLinearConcat", concat},
    {"com.microsoft.QLinearGlobalAveragePool", pool<true>},
    {"com.microsoft.QLinearLeakyRelu", leaky_relu},
    {"com.microsoft.QLinearMul", binary<BinaryFn::kMultiply>},
    {"com.microsoft.QLinearSigmoid", sigmoid},
    {"com.microsoft.QLinearSoftmax", softmax},
    {"com.microsoft.QLinearWhere", where},
};

}  // namespace

Mappings contrib_quantized_mappings() { return kMappings; }

}  // namespace thimble::onnx
