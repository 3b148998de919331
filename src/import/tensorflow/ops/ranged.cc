// Range.
#include "import/tensorflow/ops/ranged.h"

namespace thimble::tf {

Term Range::step(DType type) const {
  expect(is_integer(type), "quantized values are integers, not {}", type);
  return (high.to(DType::kFloat64) - low) / (highest(type) - lowest(type));
}

Term Range::steps(Term real, DType type) const {
  const Term size = step(type);
  const auto count = [&](Term x) { return (x.to(DType::kFloat64) / size).apply(UnaryFn::kRoundAway); };
  return (count(real) - count(low)).unless(size.equals(0), 0) + lowest(type);
}

Term Range::quantize(Term real, DType type) const { return steps(real, type).to(type); }

Term Range::dequantize(Term stored) const {
  const Term size = step(stored.type());
  return ((stored.to(DType::kFloat64) - steps(size.like(0), stored.type())) * size)
      .unless(size.equals(0), low.to(DType::kFloat64));
}

DType stored_type(const Lowering& node, const char* name, std::optional<DType> fallback) {
  const DType type = node.type(name, fallback);
  expect(is_integer(type), "{} must be a quantized type, not {}", name, type);
  return type;
}

}  // namespace thimble::tf
