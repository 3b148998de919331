#include "backends/opencl/formulas.h"

#include "ops/elementwise.h"

namespace thimble::opencl {
namespace {

using enum Family;

constexpr FormulaRow row(UnaryFn function, Family family, const char* expression) {
  return {Op::kUnary, static_cast<uint8_t>(function), family, expression};
}
constexpr FormulaRow row(BinaryFn function, Family family, const char* expression) {
  return {Op::kBinary, static_cast<uint8_t>(function), family, expression};
}
constexpr FormulaRow row(CompareFn function, Family family, const char* expression) {
  return {Op::kCompare, static_cast<uint8_t>(function), family, expression};
}

// clang-format off
constexpr FormulaRow kFormulas[] = {
    {Op::kCount, 0,                   kCommon,     "a * alpha + b * beta"},
    {Op::kCount, 0,                   kCommon,     "a * b * alpha"},

    row(UnaryFn::kClamp,              kActivation, "hold(a, alpha, beta)"),
    row(UnaryFn::kLeakyRelu,          kActivation, "a < 0 ? alpha * a : a"),
    row(UnaryFn::kHardSigmoid,        kActivation, "hold(alpha * a + beta, 0, 1)"),
    row(UnaryFn::kHardSwish,          kActivation, "a * (hold(a + 3, 0, 6) * (1.0f / 6))"),
    row(UnaryFn::kSigmoid,            kActivation, "sigmoid(a)"),
    row(UnaryFn::kSwish,              kActivation, "a * sigmoid(a)"),
    row(UnaryFn::kGelu,               kActivation, "a * normal_share(a)"),
    row(UnaryFn::kGeluTanh,           kActivation, "a * sigmoid(1.5957691f * (a + 0.044715f * a * a * a))"),
    row(BinaryFn::kPrelu,             kActivation, "a < 0 ? a * b : a"),

    {Op::kCast, 0,                    kCommon,     "a"},
    {Op::kSelect, 0,                  kCommon,     "a != 0 ? b : c"},
    row(UnaryFn::kAbs,                kCommon,     "fabs(a)"),
    row(UnaryFn::kNegate,             kCommon,     "-a"),
    row(UnaryFn::kSign,               kCommon,     "a != a ? a : truth(a > 0) - truth(a < 0)"),
    row(UnaryFn::kSquare,             kCommon,     "a * a"),
    row(UnaryFn::kFloor,              kCommon,     "floor(a)"),
    row(UnaryFn::kCeil,               kCommon,     "ceil(a)"),
    row(UnaryFn::kRound,              kCommon,     "rint(a)"),
    row(UnaryFn::kTruncate,           kCommon,     "trunc(a)"),
    row(UnaryFn::kSqrt,               kCommon,     "sqrt(a)"),
    row(UnaryFn::kRsqrt,              kCommon,     "1 / sqrt(a)"),
    row(UnaryFn::kReciprocal,         kCommon,     "1 / a"),
    row(UnaryFn::kExp,                kCommon,     "exp(a)"),
    row(UnaryFn::kLog,                kCommon,     "log(a)"),
    row(UnaryFn::kTanh,               kCommon,     "tanh(a)"),
    row(UnaryFn::kIsNan,              kCommon,     "truth(a != a)"),
    row(UnaryFn::kIsInf,              kCommon,     "truth(fabs(a) == INFINITY)"),
    row(UnaryFn::kIsFinite,           kCommon,     "truth(fabs(a) < INFINITY)"),
    row(BinaryFn::kAdd,               kCommon,     "a + b"),
    row(BinaryFn::kSubtract,          kCommon,     "a - b"),
    row(BinaryFn::kMultiply,          kCommon,     "a * b"),
    row(BinaryFn::kDivide,            kCommon,     "divide(a, b)"),
    row(BinaryFn::kFloorDivide,       kCommon,     "floor(divide(a, b))"),
    row(BinaryFn::kMinimum,           kCommon,     "a < b || a != a ? a : b"),
    row(BinaryFn::kMaximum,           kCommon,     "a > b || a != a ? a : b"),
    row(BinaryFn::kSquaredDifference, kCommon,     "(a - b) * (a - b)"),
    row(CompareFn::kEqual,            kCommon,     "truth(a == b)"),
    row(CompareFn::kNotEqual,         kCommon,     "truth(a != b)"),
    row(CompareFn::kLess,             kCommon,     "truth(a < b)"),
    row(CompareFn::kLessEqual,        kCommon,     "truth(a <= b)"),
    row(CompareFn::kGreater,          kCommon,     "truth(a > b)"),
    row(CompareFn::kGreaterEqual,     kCommon,     "truth(a >= b)"),

    row(UnaryFn::kExpm1,              kRare,       "expm1(a)"),
    row(UnaryFn::kLog1p,              kRare,       "log1p(a)"),
    row(UnaryFn::kSin,                kRare,       "lanes_sin(a)"),
    row(UnaryFn::kCos,                kRare,       "lanes_cos(a)"),
    row(UnaryFn::kTan,                kRare,       "lanes_tan(a)"),
    row(UnaryFn::kAsin,               kRare,       "asin(a)"),
    row(UnaryFn::kAcos,               kRare,       "acos(a)"),
    row(UnaryFn::kAtan,               kRare,       "atan(a)"),
    row(UnaryFn::kSinh,               kRare,       "sinh(a)"),
    row(UnaryFn::kCosh,               kRare,       "cosh(a)"),
    row(UnaryFn::kAsinh,              kRare,       "asinh(a)"),
    row(UnaryFn::kAcosh,              kRare,       "acosh(a)"),
    row(UnaryFn::kAtanh,              kRare,       "atanh(a)"),
    row(UnaryFn::kErf,                kRare,       "erf(a)"),
    row(UnaryFn::kErfc,               kRare,       "erfc(a)"),
    row(UnaryFn::kSoftplus,           kRare,       "fmax(a, 0.0f) + log1p(exp(-fabs(a)))"),
    row(UnaryFn::kElu,                kRare,       "a < 0 ? alpha * expm1(a) : a"),
    row(UnaryFn::kRoundAway,          kRare,       "round(a)"),
    row(BinaryFn::kRemainder,         kRare,       "fmod(a, b)"),
    row(BinaryFn::kFloorMod,          kRare,       "floor_mod(a, b)"),
    row(BinaryFn::kPower,             kRare,       "pow(a, b)"),
    row(BinaryFn::kAtan2,             kRare,       "atan2(a, b)"),

    {Op::kCast, 0,                    kInteger,    "a"},
    {Op::kSelect, 0,                  kInteger,    "a != 0 ? b : c"},
    row(UnaryFn::kNot,                kInteger,    "a == 0"),
    row(UnaryFn::kAbs,                kInteger,    "abs(a)"),
    row(UnaryFn::kNegate,             kInteger,    "0 - (ulong)a"),
    row(BinaryFn::kAdd,               kInteger,    "(ulong)a + b"),
    row(BinaryFn::kSubtract,          kInteger,    "(ulong)a - b"),
    row(BinaryFn::kMultiply,          kInteger,    "(ulong)a * b"),
    row(BinaryFn::kMinimum,           kInteger,    "min(a, b)"),
    row(BinaryFn::kMaximum,           kInteger,    "max(a, b)"),
    row(BinaryFn::kAnd,               kInteger,    "a & b"),
    row(BinaryFn::kOr,                kInteger,    "a | b"),
    row(BinaryFn::kXor,               kInteger,    "a ^ b"),
    row(CompareFn::kEqual,            kInteger,    "a == b"),
    row(CompareFn::kNotEqual,         kInteger,    "a != b"),
    row(CompareFn::kLess,             kInteger,    "a < b"),
    row(CompareFn::kLessEqual,        kInteger,    "a <= b"),
    row(CompareFn::kGreater,          kInteger,    "a > b"),
    row(CompareFn::kGreaterEqual,     kInteger,    "a >= b"),
};
// clang-format on

// It is the first attribute of each operator that has one.
uint32_t function_of(const Node& node) {
  return node.op == Op::kCast || node.op == Op::kSelect || node.attr_words.empty() ? 0 : node.attr_words[0];
}

}  // namespace

const FormulaRow* find_formula(const Node& node, bool on_integers) {
  for (const FormulaRow& candidate : kFormulas) {
    if (candidate.op == node.op && candidate.function == function_of(node) &&
        (candidate.family == kInteger) == on_integers) {
      return &candidate;
    }
  }
  return nullptr;
}

const FormulaRow& weighted_formula(bool is_product) { return kFormulas[is_product ? 1 : 0]; }

Formula formula_of(const FormulaRow& chosen, const Node& node) {
  const UnaryAttrs attrs = node.op == Op::kUnary ? node.attrs<UnaryAttrs>() : UnaryAttrs();
  return {static_cast<int>(&chosen - kFormulas), attrs.alpha, attrs.beta};
}

void define_formulas(Family family, const FormulaRow* rare, Text& defines) {
  defines.append("#define FORMULAS");
  for (const FormulaRow& candidate : kFormulas) {
    const bool belongs = family == kRare
                             ? &candidate == rare
                             : candidate.family == family || (family == kCommon && candidate.family == kActivation);
    if (belongs) defines.format(" case {}: return {};", {&candidate - kFormulas, candidate.expression});
  }
  defines.append("\n");
}

}  // namespace thimble::opencl
