// Arithmetic, comparison and choice, with PyTorch's type promotion.
#include "import/common/complex.h"
#include "import/torch/aten/operands.h"
#include "import/torch/aten/ops/mappings.h"

namespace thimble::torch {
namespace {

using enum BinaryFn;

struct Pair {
  Pair(const Call& c, DType type) : left(c.value("self", type)), right(c.value("other", type)) {}
  explicit Pair(const Call& c) : Pair(c, common_type(c, {"self", "other"})) {}
  static Pair floats(const Call& c) { return {c, floating_type(c, {"self", "other"})}; }

  Expr left;
  Expr right;
};

template <BinaryFn kFunction>
Value arithmetic(Call& c) {
  const Pair pair(c);
  return lower::binary(c.b, kFunction, pair.left, scaled(c, pair.right, "alpha"));
}

template <BinaryFn kFunction>
Value on_floats(Call& c) {
  const Pair pair = Pair::floats(c);
  return lower::binary(c.b, kFunction, pair.left, pair.right);
}

template <BinaryFn kFunction>
Value logical(Call& c) {
  const Pair pair(c, DType::kBool);
  return pair.left.apply(kFunction, pair.right);
}

template <CompareFn kFunction>
Value comparison(Call& c) {
  const Pair pair(c);
  if (pair.left.type() != DType::kComplex64) return pair.left.apply(kFunction, pair.right);
  return c.expr(lower::magnitude(c.b, lower::binary(c.b, kSubtract, pair.left, pair.right))).apply(kFunction, 0);
}

Value reversed_subtract(Call& c) {
  const Pair pair(c);
  return lower::binary(c.b, kSubtract, pair.right, scaled(c, pair.left, "alpha"));
}

// On floats PyTorch divides exactly, as Python does: 1 // 0.1 is 9.
Value floor_divide(Call& c) {
  const auto [left, right] = Pair(c);
  if (!is_float(left.type())) return left.apply(kFloorDivide, right);
  return (left.to(DType::kFloat64) / right).apply(UnaryFn::kFloor).to(left.type());
}

Value divide(Call& c) {
  if (!c.has("rounding_mode")) return on_floats<kDivide>(c);
  if (c.choice("rounding_mode", {"trunc", "floor"}) == 1) return floor_divide(c);
  const Expr quotient = c.expr(arithmetic<kDivide>(c));
  return is_float(quotient.type()) ? quotient.apply(UnaryFn::kTruncate) : quotient;
}

Value power(Call& c) {
  constexpr std::pair<double, UnaryFn> kShortcuts[] = {
      {2, UnaryFn::kSquare}, {0.5, UnaryFn::kSqrt}, {-0.5, UnaryFn::kRsqrt}, {-1, UnaryFn::kReciprocal}};
  const DType type = common_type(c, {"self", "exponent"});
  const Expr base = c.value("self", type);
  for (const auto& [exponent, function] : kShortcuts) {
    if (is_exactly(c["exponent"], exponent) && !is_integer(type)) return lower::unary(c.b, function, base);
  }
  return lower::binary(c.b, kPower, base, c.value("exponent", type));
}

// Unlike maximum and minimum, these pass over NaN.
template <BinaryFn kFunction>
Value extreme_number(Call& c) {
  const auto [left, right] = Pair(c);
  return left.apply(kFunction, right)
      .unless(left.apply(UnaryFn::kIsNan), right)
      .unless(right.apply(UnaryFn::kIsNan), left);
}

Value hypot(Call& c) {
  const Pair pair(c, DType::kFloat64);
  return (pair.left * pair.left + pair.right * pair.right)
      .apply(UnaryFn::kSqrt)
      .to(floating_type(c, {"self", "other"}));
}

Value log_add_exp(Call& c) {
  const auto [left, right] = Pair::floats(c);
  const Expr gap = (left - right).apply(UnaryFn::kAbs).unless(left.equals(right), 0);
  return left.max(right) + (-gap).apply(UnaryFn::kSoftplus);
}

Value copy_sign(Call& c) {
  const Expr size = Pair::floats(c).left.apply(UnaryFn::kAbs);
  return size.unless(c.aten("signbit", {c["other"]}).value(c.scope), -size);
}

Value x_log_y(Call& c) {
  const auto [x, y] = Pair::floats(c);
  return (x * y.apply(UnaryFn::kLog)).unless(x.equals(0) & !y.apply(UnaryFn::kIsNan), 0);
}

Value is_close(Call& c) {
  const auto [left, right] = Pair::floats(c);
  const Expr gap = (left - right).apply(UnaryFn::kAbs);
  const Expr allowed = right.apply(UnaryFn::kAbs) * c.real("rtol") + c.real("atol");
  const Expr close = left.equals(right) | (gap.apply(UnaryFn::kIsFinite) & (gap <= allowed));
  return c.flag("equal_nan") ? close | (left.apply(UnaryFn::kIsNan) & right.apply(UnaryFn::kIsNan)) : close;
}

Datum all_close(Call& c) { return Datum::number(c.scope, c.expr(is_close(c)).reduce_all(ReduceFn::kMin)); }

Datum all_equal(Call& c) {
  const Expr left = c.self();
  const Expr right = c.value("other");
  if (c.b.rank(left) != c.b.rank(right)) return Datum::boolean(false);
  const auto same = [&](Expr one, Value other) { return one.equals(other).reduce_all(ReduceFn::kMin); };
  const auto first = [&](Expr x, Expr other) {
    return c.expr(c.b.emit(Op::kSlice, {}, {x, c.b.ints(Dims(c.b.rank(x))), c.b.shape(other)}));
  };
  return Datum::number(c.scope,
                       same(c.expr(c.b.shape(left)), c.b.shape(right)) & same(first(left, right), first(right, left)));
}

template <BinaryFn kFunction>
Value add_combined(Call& c) {
  const DType type = common_type(c, {"self", "tensor1", "tensor2"});
  return c.value("self", type) +
         scaled(c, c.value("tensor1", type), "value").apply(kFunction, c.value("tensor2", type));
}

Value interpolate(Call& c) {
  const DType type = common_type(c, {"self", "end"});
  const Expr start = c.value("self", type);
  return start + (c.value("end", type) - start) * c.value("weight", type);
}

Value where(Call& c) {
  const Pair pair(c);
  return pair.left.where(c.value("condition", DType::kBool), pair.right);
}

Value masked_fill(Call& c) {
  const Expr mask = c.value("mask");
  expect(mask.type() == DType::kBool || mask.type() == DType::kUInt8, "a mask must be bool, not {}", mask.type());
  return c.self().unless(mask.to(DType::kBool), c.value("value", c.b.encoding(c.self())));
}

Value from_polar(Call& c) {
  const Expr angle = c.value("angle");
  return lower::make_complex(c.b, c.value("abs") * angle.apply(UnaryFn::kCos),
                             c.value("abs") * angle.apply(UnaryFn::kSin));
}

constexpr Mapping kMappings[] = {
    {"add", "self other alpha?", arithmetic<kAdd>},
    {"addcdiv", "self tensor1 tensor2 value?", add_combined<kDivide>},
    {"addcmul", "self tensor1 tensor2 value?", add_combined<kMultiply>},
    {"allclose", "self other rtol=1e-5 atol=1e-8 equal_nan?", all_close},
    {"atan2 arctan2", "self other", on_floats<kAtan2>},
    {"bitwise_and __and__", "self other", arithmetic<kAnd>},
    {"bitwise_left_shift __lshift__", "self other", arithmetic<kShiftLeft>},
    {"bitwise_or __or__", "self other", arithmetic<kOr>},
    {"bitwise_right_shift __rshift__", "self other", arithmetic<kShiftRight>},
    {"bitwise_xor __xor__", "self other", arithmetic<kXor>},
    {"complex", "real imag", [](Call& c) { return lower::make_complex(c.b, c.value("real"), c.value("imag")); }},
    {"copysign", "self other", copy_sign},
    {"div divide true_divide", "self other rounding_mode?", divide},
    {"eq", "self other", comparison<CompareFn::kEqual>},
    {"equal", "self other", all_equal},
    {"floor_divide floordiv", "self other", floor_divide},
    {"fmax", "self other", extreme_number<kMaximum>},
    {"fmin", "self other", extreme_number<kMinimum>},
    {"fmod", "self other", arithmetic<kRemainder>},
    {"ge greater_equal", "self other", comparison<CompareFn::kGreaterEqual>},
    {"gt greater", "self other", comparison<CompareFn::kGreater>},
    {"hypot", "self other", hypot},
    {"isclose", "self other rtol=1e-5 atol=1e-8 equal_nan?", is_close},
    {"le less_equal", "self other", comparison<CompareFn::kLessEqual>},
    {"lerp", "self end weight", interpolate},
    {"logaddexp", "self other", log_add_exp},
    {"logical_and", "self other", logical<kAnd>},
    {"logical_or", "self other", logical<kOr>},
    {"logical_xor", "self other", logical<kXor>},
    {"lt less", "self other", comparison<CompareFn::kLess>},
    {"masked_fill", "self mask value", masked_fill},
    {"max", "self other:t", arithmetic<kMaximum>},
    {"maximum", "self other", arithmetic<kMaximum>},
    {"min", "self other:t", arithmetic<kMinimum>},
    {"minimum", "self other", arithmetic<kMinimum>},
    {"mul multiply", "self other", arithmetic<kMultiply>},
    {"ne not_equal", "self other", comparison<CompareFn::kNotEqual>},
    {"polar", "abs angle", from_polar},
    {"pow", "self exponent", power},
    {"remainder", "self other", arithmetic<kFloorMod>},
    {"rsub", "self other alpha?", reversed_subtract},
    {"sub subtract", "self other alpha?", arithmetic<kSubtract>},
    {"where", "condition self other", where},
    {"xlogy", "self other", x_log_y},
};

}  // namespace

Mappings binary_mappings() { return kMappings; }

}  // namespace thimble::torch
