#include "import/onnx/ops/quantizer.h"

#include "import/common/rows.h"

namespace thimble::onnx {
namespace {

bool is_one_number(const Builder& b, Value parameter) {
  return b.info(parameter).has_static_shape() && Shape(*b.info(parameter).dims).elements() == 1;
}

}  // namespace

std::optional<Encoding> Quantizer::encoding(DType type, Value x) const {
  const std::optional<std::vector<double>> scales = b.known_reals(scale);
  if (!scales || scales->empty() || block_size != 0 || b.rank(scale) > 1 || b.type(scale) != DType::kFloat32 ||
      !is_integer(type) || element_size(type) > 4)
    return std::nullopt;
  std::optional<Dims> zero_points = zero_point == kAbsent ? Dims{0} : b.known_ints(zero_point);
  if (zero_points && zero_points->size() == 1) zero_points->resize(scales->size(), Dims(*zero_points)[0]);
  const auto is_usable = [](double one) { return one > 0 && std::isnormal(static_cast<float>(one)); };
  if (!zero_points || zero_points->size() != scales->size() || !std::ranges::all_of(*scales, is_usable))
    return std::nullopt;
  Encoding made(type);
  made.scales.assign(scales->begin(), scales->end());
  made.zero_points.assign(zero_points->begin(), zero_points->end());
  if (scales->size() == 1) return made;
  if (!b.has_rank(x)) return std::nullopt;
  made.axis = b.rank(x) == 1 ? 0 : lower::positive_axis(b, x, axis);
  return made;
}

std::optional<Value> Quantizer::encoded(Value integers) const {
  const std::optional<Encoding> wanted = encoding(b.type(integers), integers);
  if (!wanted) return std::nullopt;
  const GraphNode* source = b.graph().producer(integers);
  if (source != nullptr && source->op == Op::kReinterpret && b.encoding(source->inputs[0]) == *wanted)
    return source->inputs[0];
  return b.emit(Op::kReinterpret, {}, {integers}, *wanted);
}

Value Quantizer::spread(Value parameter, Value x) const {
  if (is_one_number(b, parameter)) return b.reshape(parameter, Dims{});
  if (block_size != 0) return b.gather(parameter, lower::places(b, x, axis) / block_size, axis);
  if (b.rank(parameter) != 1 || b.rank(x) == 1) return parameter;
  return b.unsqueeze(parameter, iota(1, b.rank(x) - lower::positive_axis(b, x, axis)));
}

Expr Quantizer::centered(Value integers, DType type) const {
  // By way of a unit scale, bytes become floats in a tuned kernel.
  const bool widens_bytes = is_8bit(b.type(integers)) && type == DType::kFloat32;
  const Expr wide =
      Expr(b, widens_bytes ? b.emit(Op::kReinterpret, {}, {integers}, Encoding(b.type(integers), 1, 0)) : integers)
          .to(type);
  return zero_point == kAbsent ? wide : wide - b.cast(spread(zero_point, integers), type);
}

Expr Quantizer::dequantize(Value integers) const {
  expect(is_integer(b.type(integers)), "integers are needed, not {}", b.type(integers));
  if (const std::optional<Value> quantized = encoded(integers)) return {b, b.cast(*quantized, DType::kFloat32)};
  return centered(integers, DType::kFloat32) * spread(scale, integers);
}

Value Quantizer::weights(Value integers) const {
  const std::optional<Value> quantized =
      b.is_constant(integers) && is_8bit(b.type(integers)) ? encoded(integers) : std::nullopt;
  return quantized ? *quantized : Value(dequantize(integers));
}

Value Quantizer::quantize(Value x, DType type) const {
  expect(is_integer(type), "it can give only integers, not {}", type);
  if (const std::optional<Encoding> wanted = encoding(type, x)) return plain(b, b.cast(x, *wanted));
  Expr steps = (Expr(b, x).to(DType::kFloat32) / spread(scale, x)).apply(UnaryFn::kRound);
  if (zero_point != kAbsent) steps = steps + b.cast(spread(zero_point, x), DType::kFloat32);
  return plain(b, b.cast(steps, Encoding(type, 1, 0)));
}

Value plain(Builder& b, Value quantized) { return b.emit(Op::kReinterpret, {}, {quantized}, b.type(quantized)); }

Quantizer fitted_quantizer(Builder& b, Expr x) {
  const Expr depth = (-x).reduce_all(ReduceFn::kMax).max(0);
  const Expr range = x.reduce_all(ReduceFn::kMax).max(0) + depth;
  const Expr scale = (range / UINT8_MAX).where(range > 0, 1);
  return {b, scale, (depth / scale).apply(UnaryFn::kRound).to(DType::kUInt8)};
}

}  // namespace thimble::onnx
