// TensorFlow's operators on quantized tensors, whose ranges are computed as the graph runs.
#include "import/common/images.h"
#include "import/common/matrices.h"
#include "import/tensorflow/ops/mappings.h"
#include "import/tensorflow/ops/ranged.h"
#include "import/tensorflow/ops/windows.h"

namespace thimble::tf {
namespace {

using enum UnaryFn;

// Of an operator whose inputs are two tensors and then their ranges.
Range operand_range(const Lowering& node, size_t side) { return Range::of(node, 2 + 2 * side); }

// In int32 steps from zero.
Expr centered(const Lowering& node, size_t side) {
  const Expr x = operand(node, side);
  const Range range = operand_range(node, side);
  return x.to(DType::kInt32) - range.steps(range.low.with(0), x.type()).to(DType::kInt32);
}

// A step of the result is the product of the operands' steps.
Values with_product_range(const Lowering& node, Value result) {
  const auto step = [&](size_t side) { return operand_range(node, side).step(operand(node, side).type()); };
  const Expr size = step(0) * step(1);
  return Range{size * INT32_MIN, size * INT32_MAX}.with(result);
}

Values conv2d(Lowering& node) {
  const Window window = DataFormat(node, 2).window(node.integers("strides"), node.integers("dilations"));
  return with_product_range(node, convolve(node.b, centered(node, 0), centered(node, 1), window));
}

Values matmul(Lowering& node) {
  return with_product_range(node, lower::matmul(node.b, centered(node, 0), centered(node, 1), node.flag("transpose_a"),
                                                node.flag("transpose_b")));
}

Values multiply(Lowering& node) { return with_product_range(node, centered(node, 0) * centered(node, 1)); }

Expr greatest_magnitude(const Range& range) { return range.low.apply(kAbs).max(range.high.apply(kAbs)); }

// 2^headroom times the operands'.
Range sum_range(const Lowering& node, int headroom) {
  const Expr limit = greatest_magnitude(operand_range(node, 0)).max(greatest_magnitude(operand_range(node, 1)));
  return {limit * -(1 << headroom), limit * (1 << headroom)};
}

// An operand's step is rounded to a whole number of the result's.
Values add(Lowering& node) {
  const Range range = sum_range(node, 14);
  const auto rescaled = [&](size_t side) {
    const Expr x = operand(node, side);
    const auto at = [&](double stored) {
      return range.quantize(operand_range(node, side).dequantize(x.with(stored)), DType::kInt32);
    };
    return x.to(DType::kInt32) * (at(1) - at(0)) + at(0);
  };
  return range.with(rescaled(0) + rescaled(1));
}

Values bias_add(Lowering& node) {
  const Range range = sum_range(node, 17);
  const auto rescaled = [&](size_t side) {
    return range.quantize(operand_range(node, side).dequantize(operand(node, side)), DType::kInt32, DType::kFloat32);
  };
  return range.with(rescaled(0) + rescaled(1) + range.quantize(range.low.with(0), DType::kInt32));
}

// For those whose last two inputs are the range, which they keep.
Range kept_range(const Lowering& node) { return Range::of(node, node.input_count() - 2); }

template <bool kStopsAtSix>
Values relu(Lowering& node) {
  const Range range = kept_range(node);
  const Expr x = operand(node, 0);
  const Expr raised = x.max(range.quantize(range.low.with(0), x.type()));
  return range.with(kStopsAtSix ? raised.min(range.quantize(range.low.with(6), x.type())) : raised);
}

// The cast back truncates an average, as TensorFlow does.
template <PoolFn kFunction>
Values pool(Lowering& node) {
  const Expr x = operand(node, 0);
  const Value pooled = pool2d(node, kFunction, x.to(DType::kFloat64), node.integers("ksize"), node.integers("strides"));
  return kept_range(node).with(x.with(pooled).to(x.type()));
}

Values reshape(Lowering& node) { return kept_range(node).with(node.b.reshape(node.input(0), node.input(1))); }

Values resize_bilinear(Lowering& node) {
  const Expr x = operand(node, 0);
  const Expr resized = x.with(lower::resize(node.b, x, node.input(1), ResizeMode::kBilinear, node.flag("align_corners"),
                                            node.flag("half_pixel_centers"), DType::kFloat64));
  return kept_range(node).with((is_float(x.type()) ? resized : resized.apply(kRoundAway)).to(x.type()));
}

Values concat(Lowering& node) {
  const size_t count = (node.input_count() - 1) / 3;
  const DType type = stored_type(node, "T");
  const auto range_of = [&](size_t part) {
    return Range{operand(node, 1 + count + part), operand(node, 1 + 2 * count + part)};
  };
  Range whole = {range_of(0).low.min(0), range_of(0).high};
  for (size_t part = 1; part < count; ++part)
    whole = {whole.low.min(range_of(part).low), whole.high.max(range_of(part).high)};
  if (!is_unsigned(type)) whole = {-greatest_magnitude(whole), greatest_magnitude(whole)};
  Values parts;
  for (size_t part = 0; part < count; ++part)
    parts.push_back(whole.quantize(range_of(part).dequantize(operand(node, 1 + part)), type, DType::kFloat32));
  return whole.with(node.b.concat(parts, constant_int(node, 0, "the axis")));
}

// Each of its five tensors is followed by its range.
Values batch_norm(Lowering& node) {
  const auto real = [&](size_t tensor) {
    return Range::of(node, 3 * tensor + 1).dequantize(operand(node, 3 * tensor));
  };
  Expr scale = (real(2) + node.real("variance_epsilon")).apply(kRsqrt);
  if (node.flag("scale_after_normalization")) scale = scale * real(4);
  const Range range = {scale.with(-(1 << 20)), scale.with(1 << 20)};
  const auto fixed = [&](Expr x) { return range.quantize(x, DType::kInt32).to(DType::kInt64); };
  const Expr result = fixed(real(0)) * fixed(scale) / fixed(scale.with(1)) + fixed(real(3) - real(1) * scale);
  return range.with(result.to(DType::kInt32));
}

Values instance_norm(Lowering& node) {
  const DType type = stored_type(node, "T");
  const Expr x = Range::of(node, 1).dequantize(operand(node, 0));
  const Expr deviations = x - x.reduce(ReduceFn::kMean, {1, 2}, true);
  const Expr variance = deviations.apply(kSquare).reduce(ReduceFn::kMean, {1, 2}, true);
  const Expr y = deviations * (variance + node.real("variance_epsilon", 1e-5F)).apply(kRsqrt);
  Range range = node.flag("output_range_given")
                    ? Range{y.with(node.real("given_y_min", 0)), y.with(node.real("given_y_max", 0))}
                    : Range{y.reduce_all(ReduceFn::kMin), y.reduce_all(ReduceFn::kMax)};
  range.high = range.high.max(range.low + node.real("min_separation", 1e-3F));
  return range.with(range.quantize(y, type, DType::kFloat32));
}

constexpr Mapping kMappings[] = {
    {"QuantizedAdd", add, "z min_z max_z"},
    {"QuantizedAvgPool", pool<PoolFn::kAverage>, "output min_output max_output"},
    {"QuantizedBatchNormWithGlobalNormalization", batch_norm, "result result_min result_max"},
    {"QuantizedBiasAdd", bias_add, "output min_out max_out"},
    {"QuantizedConcat", concat, "output output_min output_max"},
    {"QuantizedConv2D", conv2d, "output min_output max_output"},
    {"QuantizedInstanceNorm", instance_norm, "y y_min y_max"},
    {"QuantizedMatMul", matmul, "out min_out max_out"},
    {"QuantizedMaxPool", pool<PoolFn::kMax>, "output min_output max_output"},
    {"QuantizedMul", multiply, "z min_z max_z"},
    {"QuantizedRelu", relu<false>, "activations min_activations max_activations"},
    {"QuantizedRelu6", relu<true>, "activations min_activations max_activations"},
    {"QuantizedReshape", reshape, "output output_min output_max"},
    {"QuantizedResizeBilinear", resize_bilinear, "resized_images out_min out_max"},
};

}  // namespace

Mappings quantized_mappings() { return kMappings; }

}  // namespace thimble::tf
