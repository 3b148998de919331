// TensorFlow's operators on quantized tensors, whose ranges are computed as the graph runs.
#include "import/common/arithmetic.h"
#include "import/common/images.h"
#include "import/common/matrices.h"
#include "import/tensorflow/ops/mappings.h"
#include "import/tensorflow/ops/ranged.h"
#include "import/tensorflow/ops/windows.h"

namespace thimble::tf {
namespace {

using enum UnaryFn;

// Of an operator whose inputs are two tensors and then their ranges.
Range operand_range(const Lowering& node, size_t operand) { return Range::of(node, 2 + 2 * operand); }

// In int32 steps from zero.
Term centered(const Lowering& node, size_t operand) {
  const Term x = term(node, operand);
  const Range range = operand_range(node, operand);
  return x.to(DType::kInt32) - range.steps(range.low.like(0), x.type()).to(DType::kInt32);
}

// A step of the result is the product of the operands' steps.
Values with_product_range(const Lowering& node, Value result) {
  const auto step = [&](size_t operand) { return operand_range(node, operand).step(term(node, operand).type()); };
  const Term size = step(0) * step(1);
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

Term greatest_magnitude(const Range& range) { return range.low.apply(kAbs).max(range.high.apply(kAbs)); }

// The result's range is 2^kHeadroom times the operands'.
template <int kHeadroom>
Values add(Lowering& node) {
  const Range first = operand_range(node, 0);
  const Range second = operand_range(node, 1);
  const Term limit = greatest_magnitude(first).max(greatest_magnitude(second)) * (1 << kHeadroom);
  return Range{-limit, limit}.holding(first.dequantize(term(node, 0)) + second.dequantize(term(node, 1)),
                                      DType::kInt32);
}

// For those whose last two inputs are the range, which they keep.
Range kept_range(const Lowering& node) { return Range::of(node, node.input_count() - 2); }

template <bool kStopsAtSix>
Values relu(Lowering& node) {
  const Range range = kept_range(node);
  const Term x = term(node, 0);
  const Term raised = x.max(range.quantize(range.low.like(0), x.type()));
  return range.with(kStopsAtSix ? raised.min(range.quantize(range.low.like(6), x.type())) : raised);
}

// The cast back truncates an average, as TensorFlow does.
template <PoolFn kFunction>
Values pool(Lowering& node) {
  const Term x = term(node, 0);
  const Value pooled = pool2d(node, kFunction, x.to(DType::kFloat64), node.integers("ksize"), node.integers("strides"));
  return kept_range(node).with(x.like(pooled).to(x.type()));
}

Values reshape(Lowering& node) { return kept_range(node).with(node.b.reshape(node.input(0), node.input(1))); }

Values resize_bilinear(Lowering& node) {
  const Term x = term(node, 0);
  const Term resized = x.like(lower::resize(node.b, x, node.input(1), ResizeMode::kBilinear, node.flag("align_corners"),
                                            node.flag("half_pixel_centers"), DType::kFloat64));
  return kept_range(node).with((is_float(x.type()) ? resized : resized.apply(kRoundAway)).to(x.type()));
}

Values concat(Lowering& node) {
  const size_t count = (node.input_count() - 1) / 3;
  const DType type = stored_type(node, "T");
  const auto range_of = [&](size_t part) {
    return Range{term(node, 1 + count + part), term(node, 1 + 2 * count + part)};
  };
  Range whole = {range_of(0).low.min(0), range_of(0).high};
  for (size_t part = 1; part < count; ++part)
    whole = {whole.low.min(range_of(part).low), whole.high.max(range_of(part).high)};
  if (!is_unsigned(type)) whole = {-greatest_magnitude(whole), greatest_magnitude(whole)};
  Values parts;
  for (size_t part = 0; part < count; ++part)
    parts.push_back(whole.quantize(range_of(part).dequantize(term(node, 1 + part)), type));
  return whole.with(node.b.concat(parts, constant_int(node, 0, "the axis")));
}

// Each of its five tensors is followed by its range.
Values batch_norm(Lowering& node) {
  const auto real = [&](size_t tensor) { return Range::of(node, 3 * tensor + 1).dequantize(term(node, 3 * tensor)); };
  const Value scale = node.flag("scale_after_normalization") ? real(4) : Value::kAbsent;
  const Term result(
      node.b, lower::batch_normalize(node.b, real(0), scale, real(3), real(1), real(2), node.real("variance_epsilon")));
  return Range{result.like(-(1 << 20)), result.like(1 << 20)}.holding(result, stored_type(node, "out_type"));
}

Values instance_norm(Lowering& node) {
  const DType type = stored_type(node, "T");
  const Term x = Range::of(node, 1).dequantize(term(node, 0));
  const Term deviations = x - x.reduce(ReduceFn::kMean, {1, 2}, true);
  const Term variance = deviations.apply(kSquare).reduce(ReduceFn::kMean, {1, 2}, true);
  const Term y = deviations * (variance + node.real("variance_epsilon", 1e-5F)).apply(kRsqrt);
  Range range = node.flag("output_range_given")
                    ? Range{y.like(node.real("given_y_min", 0)), y.like(node.real("given_y_max", 0))}
                    : Range{y.reduce_all(ReduceFn::kMin), y.reduce_all(ReduceFn::kMax)};
  range.high = range.high.max(range.low + node.real("min_separation", 1e-3F));
  return range.holding(y, type);
}

constexpr Mapping kMappings[] = {
    {"QuantizedAdd", add<14>, "z min_z max_z"},
    {"QuantizedAvgPool", pool<PoolFn::kAverage>, "output min_output max_output"},
    {"QuantizedBatchNormWithGlobalNormalization", batch_norm, "result result_min result_max"},
    {"QuantizedBiasAdd", add<17>, "output min_out max_out"},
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
