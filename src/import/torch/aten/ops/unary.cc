// Functions of one number.
#include <cfloat>
#include <numbers>

#include "import/common/complex.h"
#include "import/common/shapes.h"
#include "import/torch/aten/operands.h"
#include "import/torch/aten/ops/mappings.h"

namespace thimble::torch {
namespace {

using enum UnaryFn;

template <UnaryFn kFunction>
Value on_floats(Call& c) {
  return lower::unary(c.b, kFunction, floating_self(c));
}

template <UnaryFn kFunction>
Value on_any(Call& c) {
  return lower::unary(c.b, kFunction, c.value("self", common_type(c, {"self"})));
}

// Python's floor, ceil and trunc give an int.
template <UnaryFn kFunction>
Value to_whole(Call& c) {
  const Value whole = on_any<kFunction>(c);
  return c.is_on_numbers() ? c.b.cast(whole, DType::kInt64) : whole;
}

template <Value (*kPart)(Builder&, Value)>
Value complex_part(Call& c) {
  return kPart(c.b, c.self());
}

template <UnaryFn kFunction>
Value test(Call& c) {
  const Expr x = c.self();
  if (x.type() != DType::kComplex64) return x.apply(kFunction);
  const Expr real = c.expr(lower::real_part(c.b, x)).apply(kFunction);
  return real.apply(kFunction == kIsFinite ? BinaryFn::kAnd : BinaryFn::kOr,
                    c.expr(lower::imaginary_part(c.b, x)).apply(kFunction));
}

Value round_to_decimals(Call& c) {
  if (c.integer("decimals") == 0) return on_any<kRound>(c);
  const double power = std::pow(10.0, std::abs(c.real("decimals")));
  const Expr x = c.self();
  return c.integer("decimals") > 0 ? (x * power).apply(kRound) / power : (x / power).apply(kRound) * power;
}

Value sign(Call& c) {
  const Expr x = c.self();
  return is_float(x.type()) ? Value(x.apply(kSign).unless(x.apply(kIsNan), 0)) : on_any<kSign>(c);
}

// In float64, so that the logarithm of a power of the base is whole.
Value logarithm(Call& c, double log_of_base) {
  return (c.self().to(DType::kFloat64).apply(kLog) / log_of_base).to(floating_type(c, {"self"}));
}

Value sinc(Call& c) {
  const Expr x = floating_self(c) * std::numbers::pi;
  return (x.apply(kSin) / x).unless(x.equals(0), 1);
}

Value logit(Call& c) {
  Expr x = floating_self(c);
  if (c.has("eps")) x = x.max(c.real("eps")).min(1 - c.real("eps"));
  return (x / (x.with(1) - x)).apply(kLog);
}

double largest_finite(DType type) {
  if (type == DType::kFloat16) return 65504;
  return type == DType::kFloat64 ? DBL_MAX : type == DType::kFloat32 ? FLT_MAX : from_bfloat16(0x7F7F);
}

Value nan_to_num(Call& c) {
  const Expr x = c.self();
  if (!is_float(x.type())) return x;
  const auto given = [&](const char* name, double otherwise) { return c.has(name) ? c.real(name) : otherwise; };
  return x.unless(x.equals(HUGE_VAL), given("posinf", largest_finite(x.type())))
      .unless(x.equals(-HUGE_VAL), given("neginf", -largest_finite(x.type())))
      .unless(x.apply(kIsNan), given("nan", 0));
}

// The reciprocal tells -0 from 0.
Value sign_bit(Call& c) {
  const Expr x = floating_self(c);
  return (x < 0) | (x.apply(kReciprocal) < 0);
}

Value view_as_complex(Call& c) {
  expect(c.self().type() == DType::kFloat32, "only float32 pairs can be complex, not {}", c.self().type());
  return c.b.emit(Op::kBitcast, {}, {c.self()}, DType::kComplex64);
}

Value view_as_real(Call& c) {
  expect(c.self().type() == DType::kComplex64, "complex numbers are needed, not {}", c.self().type());
  return c.b.emit(Op::kBitcast, {}, {c.self()}, DType::kFloat32);
}

constexpr Mapping kMappings[] = {
    {"abs absolute", "self", complex_part<lower::magnitude>},
    {"acos arccos", "self", on_floats<kAcos>},
    {"acosh arccosh", "self", on_floats<kAcosh>},
    {"angle", "self", [](Call& c) { return lower::angle(c.b, floating_self(c)); }},
    {"asin arcsin", "self", on_floats<kAsin>},
    {"asinh arcsinh", "self", on_floats<kAsinh>},
    {"atan arctan", "self", on_floats<kAtan>},
    {"atanh arctanh", "self", on_floats<kAtanh>},
    {"bitwise_not", "self", on_any<kNot>},
    {"ceil", "self", to_whole<kCeil>},
    {"conj _conj conj_physical _conj_physical", "self", complex_part<lower::conjugate>},
    {"cos", "self", on_floats<kCos>},
    {"cosh", "self", on_floats<kCosh>},
    {"deg2rad", "self", [](Call& c) -> Value { return floating_self(c) * (std::numbers::pi / 180); }},
    {"digamma", "self", on_floats<kDigamma>},
    {"erf special_erf", "self", on_floats<kErf>},
    {"erfc special_erfc", "self", on_floats<kErfc>},
    {"erfinv special_erfinv", "self", on_floats<kErfinv>},
    {"exp", "self", on_floats<kExp>},
    {"exp2", "self", [](Call& c) -> Value { return floating_self(c).with(2).apply(BinaryFn::kPower, c.self()); }},
    {"expm1 special_expm1", "self", on_floats<kExpm1>},
    {"floor", "self", to_whole<kFloor>},
    {"frac", "self", [](Call& c) -> Value { return c.self() - c.self().apply(kTruncate); }},
    {"imag", "self", complex_part<lower::imaginary_part>},
    {"isfinite", "self", test<kIsFinite>},
    {"isinf", "self", test<kIsInf>},
    {"isnan", "self", test<kIsNan>},
    {"isneginf", "self", [](Call& c) -> Value { return floating_self(c).equals(-HUGE_VAL); }},
    {"isposinf", "self", [](Call& c) -> Value { return floating_self(c).equals(HUGE_VAL); }},
    {"lgamma special_gammaln", "self", on_floats<kLgamma>},
    {"log", "self", on_floats<kLog>},
    {"log10", "self", [](Call& c) { return logarithm(c, std::numbers::ln10); }},
    {"log1p special_log1p", "self", on_floats<kLog1p>},
    {"log2", "self", [](Call& c) { return logarithm(c, std::numbers::ln2); }},
    {"logical_not __not__", "self", [](Call& c) -> Value { return !c.value("self", DType::kBool); }},
    {"logit special_logit", "self eps?", logit},
    {"nan_to_num", "self nan? posinf? neginf?", nan_to_num},
    {"neg negative", "self", on_any<kNegate>},
    {"rad2deg", "self", [](Call& c) -> Value { return floating_self(c) * (180 / std::numbers::pi); }},
    {"real", "self", complex_part<lower::real_part>},
    {"reciprocal", "self", on_floats<kReciprocal>},
    {"round", "self decimals=0", round_to_decimals},
    {"rsqrt", "self", on_floats<kRsqrt>},
    {"sign sgn", "self", sign},
    {"signbit", "self", sign_bit},
    {"sin", "self", on_floats<kSin>},
    {"sinc", "self", sinc},
    {"sinh", "self", on_floats<kSinh>},
    {"sqrt", "self", on_floats<kSqrt>},
    {"square", "self", on_any<kSquare>},
    {"tan", "self", on_floats<kTan>},
    {"trunc fix", "self", to_whole<kTruncate>},
    {"view_as_complex", "self", view_as_complex},
    {"view_as_real", "self", view_as_real},
};

}  // namespace

Mappings unary_mappings() { return kMappings; }

}  // namespace thimble::torch
