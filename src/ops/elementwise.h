// Operators that compute each element on its own. Those with several inputs broadcast.
//
// Unary(x), Binary(a, b): on exact integers if no tensor is_fractional, wrapping on overflow; otherwise on real values.
// Compare(a, b): bool. Strings compare by their bytes.
// Select(condition, a, b): a where the bool condition holds, else b; any type. Only a quantized output converts them.
// Cast(x): the same value in the output's type, so it also quantizes, dequantizes and requantizes. Integers wrap.
#pragma once

#include "ops/elements.h"

namespace thimble {

// Stored in Programs: add at the end. Tests such as kIsNan give 1 or 0, and want a bool output.
enum class UnaryFn : int32_t {
  kClamp,  // to [alpha, beta]
  kAbs,
  kNegate,
  kSign,
  kSquare,
  kNot,  // logical on bool, bitwise on integers
  kFloor,
  kCeil,
  kRound,  // ties to even
  kTruncate,
  kSqrt,
  kRsqrt,
  kReciprocal,
  kExp,
  kExpm1,
  kLog,
  kLog1p,
  kSin,
  kCos,
  kTan,
  kAsin,
  kAcos,
  kAtan,
  kSinh,
  kCosh,
  kTanh,
  kAsinh,
  kAcosh,
  kAtanh,
  kErf,
  kErfc,
  kSigmoid,
  kSoftplus,
  kLeakyRelu,    // alpha * x below 0
  kElu,          // alpha * (exp(x) - 1) below 0
  kHardSigmoid,  // alpha * x + beta, clamped to [0, 1]
  kHardSwish,
  kSwish,
  kGelu,
  kGeluTanh,
  kIsNan,
  kIsInf,
  kIsFinite,
  kRoundAway,  // ties away from zero
  kLgamma,
  kDigamma,
  kErfinv,
  kPopCount,  // integers only
  kCount
};

struct UnaryAttrs {
  UnaryFn function = UnaryFn::kClamp;
  float alpha = 0;
  float beta = 0;
};

// Stored in Programs: add at the end. Integer division by zero is an error.
enum class BinaryFn : int32_t {
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,  // integers truncate
  kMinimum,
  kMaximum,
  kSquaredDifference,
  kPrelu,  // a * b where a is below 0, else a
  kFloorDivide,
  kRemainder,  // has the sign of a
  kFloorMod,   // has the sign of b
  kPower,
  kAtan2,
  kAnd,  // this and the rest: integers and bool only
  kOr,
  kXor,
  kShiftLeft,  // by b, held to [0, bits - 1]
  kShiftRight,
  kCount
};

struct BinaryAttrs {
  BinaryFn function = BinaryFn::kAdd;
  Clamp clamp = {};
};

enum class CompareFn : int32_t { kEqual, kNotEqual, kLess, kLessEqual, kGreater, kGreaterEqual, kCount };

struct CompareAttrs {
  CompareFn function = CompareFn::kEqual;
};

// What Unary makes of one real value.
double apply_unary(const UnaryAttrs& attrs, double x);

// Add, subtract and multiply with every tensor 8-bit are defined on a and b less their zero points, in float32 with no
// fused multiply-add: a sum is a * a_scale + b * b_scale output steps, and a product is (a * b) * a_scale.
struct QuantizedBinary {
  static bool applies(BinaryFn function, const Tensor& a, const Tensor& b, const Tensor& output);
  QuantizedBinary() = default;
  QuantizedBinary(const BinaryAttrs& attrs, const Tensor& a, const Tensor& b, const Tensor& output);

  bool is_product = false;
  float a_scale = 0;
  float b_scale = 0;
  Requantizer requantize;
};

}  // namespace thimble
