// Range.
#include "import/tensorflow/ops/ranged.h"

namespace thimble::tf {

Expr Range::step(DType type) const {
  expect(is_integer(type), "quantized values are integers, not {}", type);
  return (high - low).to(DType::kFloat64) / (highest(type) - lowest(type));
}

Expr Range::steps(Expr real, DType type, DType precision) const {
  const Expr size = step(type);
  const Expr scale = (size.with(1) / size).unless(size.equals(0), 0).to(precision);
  const auto count = [&](Expr x) { return (x.to(precision) * scale).apply(UnaryFn::kRoundAway); };
  return count(real) - (count(low) - lowest(type));
}

Expr Range::dequantize(Expr stored) const {
  const Expr size = step(stored.type());
  const Expr first = (low.to(DType::kFloat32) / size.to(DType::kFloat32)).apply(UnaryFn::kRoundAway);
  return ((stored.to(DType::kFloat64) - lowest(stored.type()) + first) * size)
      .unless(size.equals(0), low.to(DType::kFloat64));
}

DType stored_type(const Lowering& node, const char* name, std::optional<DType> fallback) {
  const DType type = node.type(name, fallback);
  expect(is_integer(type), "{} must be a quantized type, not {}", name, type);
  return type;
}

}  // namespace thimble::tf
