// Operators that compute each element on its own.
#include "import/common/arithmetic.h"
#include "import/onnx/mappings.h"

namespace thimble::onnx {
namespace {

using enum UnaryFn;

template <UnaryFn kFunction>
Operands unary(Lowering& node) {
  return {node.input(0).apply(kFunction)};
}

template <auto kFunction>
Operands binary(Lowering& node) {
  if (node.has("axis")) node.refuse("the broadcast axis of opsets before 7");
  return {node.input(0).apply(kFunction, Value(node.input(1)))};
}

template <BinaryFn kFunction>
Operands variadic(Lowering& node) {
  const Values all = node.inputs();
  Value result = all[0];
  for (const Value next : std::span(all).subspan(1)) result = node.b.binary(kFunction, result, next);
  return {result};
}

Operands mean(Lowering& node) { return {Expr(node.b, lower::add_n(node.b, node.inputs())) / node.operands().size()}; }

Operands modulo(Lowering& node) {
  return node.flag("fmod") ? binary<BinaryFn::kRemainder>(node) : binary<BinaryFn::kFloorMod>(node);
}

// Squares and square roots are how exporters spell norms, and are much quicker than a power.
Operands power(Lowering& node) {
  const Expr x = node.input(0);
  const std::optional<Dims>& dims = node.b.info(node.input(1)).dims;
  const bool is_one_number = dims && (dims->empty() || (dims == Dims{1} && node.b.has_rank(x) && node.b.rank(x) > 0));
  const double exponent = is_one_number ? node.b.known_reals(node.input(1)).value_or(std::vector<double>(1))[0] : 0;
  if (exponent == 2) return {x.apply(kSquare)};
  if (exponent == 3) return {x.apply(kSquare) * x};
  if (exponent == 0.5 && is_float(x.type())) return {x.apply(kSqrt)};
  return binary<BinaryFn::kPower>(node);
}

// A shift past the type's width leaves only the sign.
Operands bit_shift(Lowering& node) {
  const Expr x = node.input(0);
  const Expr amount = node.input(1);
  const bool goes_left = node.choice<bool>("direction", {{"LEFT", true}, {"RIGHT", false}});
  const Expr fits = (amount >= 0) & (amount < 8 * element_size(x.type()));
  if (goes_left || is_unsigned(x.type()))
    return {x.apply(goes_left ? BinaryFn::kShiftLeft : BinaryFn::kShiftRight, amount).where(fits, 0)};
  return {x.apply(BinaryFn::kShiftRight, amount.where(fits, INT8_MAX))};
}

Operands where(Lowering& node) { return {node.b.select(node.input(0), node.input(1), node.input(2))}; }

Operands is_inf(Lowering& node) {
  const Expr x = node.input(0);
  Expr found = x.apply(kIsInf);
  if (!node.flag("detect_negative", true)) found = found & (x > 0);
  if (!node.flag("detect_positive", true)) found = found & (x < 0);
  return {found};
}

Operands clip(Lowering& node) {
  Expr x = node.input(0);
  const auto bound = [&](Name name, size_t input, float open) -> std::optional<float> {
    if (!node.has_input(input)) return node.real(name, open);
    const std::optional<std::vector<double>> known = node.b.known_reals(node.input(input));
    return known && known->size() == 1 && x.type() == DType::kFloat32
               ? std::optional(static_cast<float>(known->front()))
               : std::nullopt;
  };
  const std::optional<float> low = bound("min", 1, -INFINITY);
  const std::optional<float> high = bound("max", 2, INFINITY);
  if (low && high) return {x.clamp(std::min(*low, *high), *high)};
  if (node.has_input(1)) x = x.max(node.input(1));
  return {node.has_input(2) ? x.min(node.input(2)) : x};
}

Operands relu(Lowering& node) { return {node.input(0).clamp(0, INFINITY)}; }
Operands leaky_relu(Lowering& node) { return {node.b.unary(kLeakyRelu, node.input(0), node.real("alpha", 0.01F))}; }
Operands elu(Lowering& node) { return {node.b.unary(kElu, node.input(0), node.real("alpha", 1))}; }

Operands prelu(Lowering& node) {
  const Expr slope = node.input(1);
  // Before opset 7 a vector of slopes went with the channels.
  const bool is_by_channel = node.opset() < 7 && node.b.rank(slope) == 1;
  return {node.input(0).apply(BinaryFn::kPrelu,
                              is_by_channel ? slope.unsqueeze(iota(1, node.b.rank(node.input(0)) - 1)) : slope)};
}

Operands selu(Lowering& node) {
  return {Expr(node.b, node.b.unary(kElu, node.input(0), node.real("alpha", 1.67326319F))) *
          node.real("gamma", 1.05070102F)};
}

Operands celu(Lowering& node) {
  const Expr x = node.input(0);
  const float alpha = node.real("alpha", 1);
  return {x.max(0) + ((x / alpha).apply(kExpm1) * alpha).min(0)};
}

Operands hard_sigmoid(Lowering& node) {
  return {node.b.unary(kHardSigmoid, node.input(0), node.real("alpha", 0.2F), node.real("beta", 0.5F))};
}

Operands thresholded_relu(Lowering& node) { return {node.input(0).where(node.input(0) > node.real("alpha", 1), 0)}; }
Operands softsign(Lowering& node) { return {node.input(0) / (node.input(0).apply(kAbs) + 1)}; }
Operands mish(Lowering& node) { return {node.input(0) * node.input(0).apply(kSoftplus).apply(kTanh)}; }

Operands shrink(Lowering& node) {
  const DType type = node.input(0).type();
  const Expr x = is_float(type) ? node.input(0) : node.input(0).to(DType::kFloat64);
  const float bias = node.real("bias", 0);
  const float limit = node.real("lambd", 0.5F);
  return {(x + bias).where(x < -limit, (x - bias).where(x > limit, 0)).to(type)};
}

Operands gelu(Lowering& node) {
  return {node.input(0).apply(node.choice<UnaryFn>("approximate", {{"none", kGelu}, {"tanh", kGeluTanh}}))};
}

Operands swish(Lowering& node) {
  const Expr x = node.input(0);
  const float alpha = node.real("alpha", 1);
  return {alpha == 1 ? x.apply(kSwish) : x * (x * alpha).apply(kSigmoid)};
}

template <Operands (*kGate)(Lowering&)>
Operands gated(Lowering& node) {
  return {node.b.multiply(kGate(node)[0].value, node.input(1))};
}

constexpr Mapping kMappings[] = {
    {"Abs", unary<kAbs>},
    {"Acos", unary<kAcos>},
    {"Acosh", unary<kAcosh>},
    {"Add", binary<BinaryFn::kAdd>},
    {"And", binary<BinaryFn::kAnd>},
    {"Asin", unary<kAsin>},
    {"Asinh", unary<kAsinh>},
    {"Atan", unary<kAtan>},
    {"Atanh", unary<kAtanh>},
    {"BitShift", bit_shift},
    {"BitwiseAnd", binary<BinaryFn::kAnd>},
    {"BitwiseNot", unary<kNot>},
    {"BitwiseOr", binary<BinaryFn::kOr>},
    {"BitwiseXor", binary<BinaryFn::kXor>},
    {"Ceil", unary<kCeil>},
    {"Celu", celu},
    {"Clip", clip},
    {"Cos", unary<kCos>},
    {"Cosh", unary<kCosh>},
    {"Div", binary<BinaryFn::kDivide>},
    {"Elu", elu},
    {"Equal", binary<CompareFn::kEqual>},
    {"Erf", unary<kErf>},
    {"Exp", unary<kExp>},
    {"Expm1", unary<kExpm1>},
    {"Floor", unary<kFloor>},
    {"GeGLU", gated<gelu>},
    {"Gelu", gelu},
    {"Greater", binary<CompareFn::kGreater>},
    {"GreaterOrEqual", binary<CompareFn::kGreaterEqual>},
    {"HardSigmoid", hard_sigmoid},
    {"HardSwish", unary<kHardSwish>},
    {"IsInf", is_inf},
    {"IsNaN", unary<kIsNan>},
    {"LeakyRelu", leaky_relu},
    {"Less", binary<CompareFn::kLess>},
    {"LessOrEqual", binary<CompareFn::kLessEqual>},
    {"Log", unary<kLog>},
    {"Log1p", unary<kLog1p>},
    {"Max", variadic<BinaryFn::kMaximum>},
    {"Mean", mean},
    {"Min", variadic<BinaryFn::kMinimum>},
    {"Mish", mish},
    {"Mod", modulo},
    {"Mul", binary<BinaryFn::kMultiply>},
    {"Neg", unary<kNegate>},
    {"Not", unary<kNot>},
    {"Or", binary<BinaryFn::kOr>},
    {"PRelu", prelu},
    {"Pow", power},
    {"Reciprocal", unary<kReciprocal>},
    {"Relu", relu},
    {"Round", unary<kRound>},
    {"Selu", selu},
    {"Shrink", shrink},
    {"Sigmoid", unary<kSigmoid>},
    {"Sign", unary<kSign>},
    {"Sin", unary<kSin>},
    {"Sinh", unary<kSinh>},
    {"Softplus", unary<kSoftplus>},
    {"Softsign", softsign},
    {"Sqrt", unary<kSqrt>},
    {"Sub", binary<BinaryFn::kSubtract>},
    {"Sum", variadic<BinaryFn::kAdd>},
    {"SwiGLU", gated<swish>},
    {"Swish", swish},
    {"Tan", unary<kTan>},
    {"Tanh", unary<kTanh>},
    {"ThresholdedRelu", thresholded_relu},
    {"Where", where},
    {"Xor", binary<BinaryFn::kXor>},
};

}  // namespace

Mappings elementwise_mappings() { return kMappings; }

}  // namespace thimble::onnx
