// Arithmetic, comparisons, activations and casts.
#include <numbers>

#include "import/common/slicing.h"
#include "import/common/text.h"
#include "import/tensorflow/ops/mappings.h"
#include "import/tensorflow/ops/operands.h"

namespace thimble::tf {
namespace {

using enum UnaryFn;

template <UnaryFn kFunction>
Values unary(Lowering& node) {
  return {lower::unary(node.b, kFunction, node.input(0))};
}

template <BinaryFn kFunction>
Values binary(Lowering& node) {
  return {lower::binary(node.b, kFunction, node.input(0), node.input(1))};
}

template <CompareFn kFunction>
Values compare(Lowering& node) {
  return {node.b.compare(kFunction, node.input(0), node.input(1))};
}

template <Value (*kLowering)(Builder&, Value)>
Values on_input(Lowering& node) {
  return {kLowering(node.b, node.input(0))};
}

bool cannot_broadcast(const Builder& b, Value x, Value y) {
  if (!b.has_rank(x) || !b.has_rank(y)) return false;
  for (int axis = -std::min(b.rank(x), b.rank(y)); axis < 0; ++axis) {
    const int64_t one = b.static_dim(x, axis);
    const int64_t other = b.static_dim(y, axis);
    if (one != other && one != 1 && other != 1 && one != kUnknownDim && other != kUnknownDim) return true;
  }
  return false;
}

template <CompareFn kFunction>
Values equality(Lowering& node) {
  if (!node.flag("incompatible_shape_error", true) && cannot_broadcast(node.b, node.input(0), node.input(1))) {
    return {node.b.scalar(kFunction == CompareFn::kEqual ? 0 : 1, DType::kBool)};
  }
  if (node.b.type(node.input(0)) != DType::kComplex64) return compare<kFunction>(node);
  const Expr same = are_equal(node.b, node.input(0), node.input(1));
  return {kFunction == CompareFn::kEqual ? same : !same};
}

Values approximate_equal(Lowering& node) {
  return {(operand(node, 0) - node.input(1)).apply(kAbs) < node.real("tolerance", 1e-5F)};
}

Values add(Lowering& node) {
  if (node.b.type(node.input(0)) != DType::kString) return binary<BinaryFn::kAdd>(node);
  return {lower::join_each(node.b, node.inputs(), lower::zero(node.b, DType::kString))};
}

Values add_n(Lowering& node) {
  Value sum = node.input(0);
  for (size_t input = 1; input < node.input_count(); ++input)
    sum = lower::binary(node.b, BinaryFn::kAdd, sum, node.input(input));
  return {sum};
}

Values truncate_div(Lowering& node) {
  const Expr quotient = operand(node, 0) / node.input(1);
  return {is_float(quotient.type()) ? quotient.apply(kTruncate) : quotient};
}

// The result is 0 wherever input `kGuard` is, even if the other is not finite.
template <BinaryFn kFunction, size_t kGuard>
Values guarded(Lowering& node) {
  const Value zero = lower::zero(node.b, node.b.type(node.input(0)));
  return {node.b.select(are_equal(node.b, node.input(kGuard), zero), zero, binary<kFunction>(node)[0])};
}

template <UnaryFn kLogarithm>
Values times_log(Lowering& node) {
  const Expr x = operand(node, 0);
  return {(x * operand(node, 1).apply(kLogarithm)).unless(x.equals(0), 0)};
}

// The minimum or maximum. With a constant it is a clamp, which can be fused; older Keras spells ReLU6 this way.
Value limit(Builder& b, BinaryFn function, Value x, Value bound) {
  if (b.is_constant(x) && !b.is_constant(bound)) std::swap(x, bound);
  const bool is_number = b.is_constant(bound) && b.type(bound) == DType::kFloat32 && b.rank(bound) == 0;
  const float number = is_number ? b.info(bound).constant->as<float>()[0] : NAN;
  if (std::isnan(number)) return b.binary(function, x, bound);
  return function == BinaryFn::kMinimum ? b.clamp(x, -INFINITY, number) : b.clamp(x, number, INFINITY);
}

template <BinaryFn kFunction>
Values extreme(Lowering& node) {
  return {limit(node.b, kFunction, node.input(0), node.input(1))};
}

Values clip_by_value(Lowering& node) {
  const Value lowered = limit(node.b, BinaryFn::kMinimum, node.input(0), node.input(2));
  return {limit(node.b, BinaryFn::kMaximum, lowered, node.input(1))};
}

Values cross(Lowering& node) {
  Builder& b = node.b;
  const auto turned = [&](size_t input, const Dims& order) {
    return Expr(b, b.gather(node.input(input), b.ints(order), -1));
  };
  return {turned(0, {1, 2, 0}) * turned(1, {2, 0, 1}) - turned(0, {2, 0, 1}) * turned(1, {1, 2, 0})};
}

Values ndtri(Lowering& node) {
  const Expr p = operand(node, 0);
  return {((p.to(DType::kFloat64) * 2 - 1).apply(kErfinv) * std::numbers::sqrt2).to(p.type())};
}

Values population_count(Lowering& node) { return {operand(node, 0).apply(kPopCount).to(DType::kUInt8)}; }

Values relu(Lowering& node) { return {operand(node, 0).clamp(0, INFINITY)}; }
Values relu6(Lowering& node) { return {operand(node, 0).clamp(0, 6)}; }
Values leaky_relu(Lowering& node) { return {node.b.unary(kLeakyRelu, node.input(0), node.real("alpha", 0.2F))}; }
Values elu(Lowering& node) { return {node.b.unary(kElu, node.input(0), 1)}; }

Values selu(Lowering& node) {
  constexpr float kAlpha = 1.6732632423543772F;
  constexpr double kScale = 1.0507009873554805;
  return {Expr(node.b, node.b.unary(kElu, node.input(0), kAlpha)) * kScale};
}

Values softsign(Lowering& node) { return {operand(node, 0) / (operand(node, 0).apply(kAbs) + 1)}; }

int fraction_bits(DType type) {
  if (type == DType::kFloat64) return 52;
  if (type == DType::kFloat32) return 23;
  return type == DType::kFloat16 ? 10 : 7;
}

// Clears the bits that a cast to a narrower float would round away.
Value cut_fraction(Builder& b, Value x, DType to) {
  const DType from = b.type(x);
  if (!is_float(from) || !is_float(to) || element_size(from) <= element_size(to)) return x;
  const Expr bits(b, b.emit(Op::kReinterpret, {}, {x}, from == DType::kFloat64 ? DType::kInt64 : DType::kInt32));
  return b.emit(Op::kReinterpret, {}, {bits & -std::ldexp(1, fraction_bits(from) - fraction_bits(to))}, from);
}

Values cast(Lowering& node) {
  const DType to = node.type("DstT");
  return {lower::cast(node.b, node.flag("Truncate") ? cut_fraction(node.b, node.input(0), to) : node.input(0), to)};
}

Values bitcast(Lowering& node) { return {node.b.emit(Op::kBitcast, {}, {node.input(0)}, node.type("type"))}; }

Values complex(Lowering& node) {
  return {lower::cast(node.b, lower::make_complex(node.b, node.input(0), node.input(1)),
                      node.type("Tout", DType::kComplex64))};
}

Values select(Lowering& node) { return {lower::select_leading(node.b, node.input(0), node.input(1), node.input(2))}; }
Values select_v2(Lowering& node) { return {node.b.select(node.input(0), node.input(1), node.input(2))}; }

constexpr Mapping kMappings[] = {
    {"Abs", unary<kAbs>},
    {"Acos", unary<kAcos>},
    {"Acosh", unary<kAcosh>},
    {"Asin", unary<kAsin>},
    {"Asinh", unary<kAsinh>},
    {"Atan", unary<kAtan>},
    {"Atanh", unary<kAtanh>},
    {"Ceil", unary<kCeil>},
    {"Cos", unary<kCos>},
    {"Cosh", unary<kCosh>},
    {"Digamma", unary<kDigamma>},
    {"Erf", unary<kErf>},
    {"Erfc", unary<kErfc>},
    {"Erfinv", unary<kErfinv>},
    {"Exp", unary<kExp>},
    {"Expm1", unary<kExpm1>},
    {"Floor", unary<kFloor>},
    {"Inv", unary<kReciprocal>},
    {"Invert", unary<kNot>},
    {"IsFinite", unary<kIsFinite>},
    {"IsInf", unary<kIsInf>},
    {"IsNan", unary<kIsNan>},
    {"Lgamma", unary<kLgamma>},
    {"Log", unary<kLog>},
    {"Log1p", unary<kLog1p>},
    {"LogicalNot", unary<kNot>},
    {"Ndtri", ndtri},
    {"Neg", unary<kNegate>},
    {"PopulationCount", population_count},
    {"Reciprocal", unary<kReciprocal>},
    {"Rint", unary<kRound>},
    {"Round", unary<kRound>},
    {"Rsqrt", unary<kRsqrt>},
    {"Sign", unary<kSign>},
    {"Sin", unary<kSin>},
    {"Sinh", unary<kSinh>},
    {"Sqrt", unary<kSqrt>},
    {"Square", unary<kSquare>},
    {"Tan", unary<kTan>},

    {"Elu", elu},
    {"LeakyRelu", leaky_relu},
    {"Relu", relu},
    {"Relu6", relu6},
    {"Selu", selu},
    {"Sigmoid", unary<kSigmoid>},
    {"Softplus", unary<kSoftplus>},
    {"Softsign", softsign},
    {"Tanh", unary<kTanh>},

    {"AccumulateNV2", add_n},
    {"Add", add},
    {"AddN", add_n},
    {"AddV2", add},
    {"Atan2", binary<BinaryFn::kAtan2>},
    {"BitwiseAnd", binary<BinaryFn::kAnd>},
    {"BitwiseOr", binary<BinaryFn::kOr>},
    {"BitwiseXor", binary<BinaryFn::kXor>},
    {"ClipByValue", clip_by_value},
    {"Cross", cross},
    {"Div", binary<BinaryFn::kDivide>},
    {"DivNoNan", guarded<BinaryFn::kDivide, 1>},
    {"FloorDiv", binary<BinaryFn::kFloorDivide>},
    {"FloorMod", binary<BinaryFn::kFloorMod>},
    {"LeftShift", binary<BinaryFn::kShiftLeft>},
    {"LogicalAnd", binary<BinaryFn::kAnd>},
    {"LogicalOr", binary<BinaryFn::kOr>},
    {"Maximum", extreme<BinaryFn::kMaximum>},
    {"Minimum", extreme<BinaryFn::kMinimum>},
    {"Mod", binary<BinaryFn::kRemainder>},
    {"Mul", binary<BinaryFn::kMultiply>},
    {"MulNoNan", guarded<BinaryFn::kMultiply, 1>},
    {"Pow", binary<BinaryFn::kPower>},
    {"RealDiv", binary<BinaryFn::kDivide>},
    {"RightShift", binary<BinaryFn::kShiftRight>},
    {"SquaredDifference", binary<BinaryFn::kSquaredDifference>},
    {"Sub", binary<BinaryFn::kSubtract>},
    {"TruncateDiv", truncate_div},
    {"TruncateMod", binary<BinaryFn::kRemainder>},
    {"Xdivy", guarded<BinaryFn::kDivide, 0>},
    {"Xlog1py", times_log<kLog1p>},
    {"Xlogy", times_log<kLog>},

    {"ApproximateEqual", approximate_equal},
    {"Equal", equality<CompareFn::kEqual>},
    {"Greater", compare<CompareFn::kGreater>},
    {"GreaterEqual", compare<CompareFn::kGreaterEqual>},
    {"Less", compare<CompareFn::kLess>},
    {"LessEqual", compare<CompareFn::kLessEqual>},
    {"NotEqual", equality<CompareFn::kNotEqual>},
    {"Select", select},
    {"SelectV2", select_v2},

    {"Angle", on_input<lower::angle>},
    {"Bitcast", bitcast},
    {"Cast", cast},
    {"Complex", complex},
    {"ComplexAbs", on_input<lower::magnitude>},
    {"Conj", on_input<lower::conjugate>},
    {"Imag", on_input<lower::imaginary_part>},
    {"Real", on_input<lower::real_part>},
    {"_HostCast", cast},
};

}  // namespace

Mappings elementwise_mappings() { return kMappings; }

}  // namespace thimble::tf
