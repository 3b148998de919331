// Binary.
#include "ops/broadcast.h"
#include "ops/checks.h"
#include "ops/elementwise.h"

namespace thimble {
namespace {

double floor_mod(double a, double b) {
  const double remainder = std::fmod(a, b);
  return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

// Frameworks floor the quotient as the tensor's own type holds it: 1 / 0.1F is 10, not 9.99999985.
double floor_divide(double a, double b, DType type) {
  return std::floor(type == DType::kFloat64 ? a / b : static_cast<float>(a / b));
}

double apply_real(BinaryFn function, DType type, double a, double b) {
  // clang-format off
  switch (function) {
    case BinaryFn::kAdd:               return a + b;
    case BinaryFn::kSubtract:          return a - b;
    case BinaryFn::kMultiply:          return a * b;
    case BinaryFn::kDivide:            return a / b;
    case BinaryFn::kMinimum:           return a < b || std::isnan(a) ? a : b;
    case BinaryFn::kMaximum:           return a > b || std::isnan(a) ? a : b;
    case BinaryFn::kSquaredDifference: return (a - b) * (a - b);
    case BinaryFn::kPrelu:             return a < 0 ? a * b : a;
    case BinaryFn::kFloorDivide:       return floor_divide(a, b, type);
    case BinaryFn::kRemainder:         return std::fmod(a, b);
    case BinaryFn::kFloorMod:          return floor_mod(a, b);
    case BinaryFn::kPower:             return std::pow(a, b);
    default:                           return std::atan2(a, b);
  }
  // clang-format on
}

bool is_division(BinaryFn function) {
  return function == BinaryFn::kDivide || (function >= BinaryFn::kFloorDivide && function <= BinaryFn::kFloorMod);
}

// Dividing magnitudes serves both signed and unsigned types, and cannot overflow.
uint64_t divide(BinaryFn function, DType type, uint64_t a, uint64_t b) {
  const bool a_negative = is_less(type, static_cast<int64_t>(a), 0);
  const bool b_negative = is_less(type, static_cast<int64_t>(b), 0);
  uint64_t quotient = (a_negative ? 0 - a : a) / (b_negative ? 0 - b : b);
  if (a_negative != b_negative) {
    quotient = 0 - quotient;
    if ((function == BinaryFn::kFloorDivide || function == BinaryFn::kFloorMod) && quotient * b != a) --quotient;
  }
  return function == BinaryFn::kDivide || function == BinaryFn::kFloorDivide ? quotient : a - quotient * b;
}

// A negative exponent truncates, which leaves 0 unless the base is 1 or -1.
uint64_t power(DType type, uint64_t base, uint64_t exponent) {
  if (is_less(type, static_cast<int64_t>(exponent), 0) && base != 1 && base != UINT64_MAX) return 0;
  uint64_t result = 1;
  for (; exponent != 0; exponent >>= 1, base *= base) {
    if ((exponent & 1) != 0) result *= base;
  }
  return result;
}

uint64_t apply_integer(BinaryFn function, DType type, int64_t signed_a, int64_t signed_b) {
  const auto a = static_cast<uint64_t>(signed_a);
  const auto b = static_cast<uint64_t>(signed_b);
  const auto shift = std::clamp<int64_t>(signed_b, 0, static_cast<int64_t>(8 * element_size(type)) - 1);
  // clang-format off
  switch (function) {
    case BinaryFn::kAdd:               return a + b;
    case BinaryFn::kSubtract:          return a - b;
    case BinaryFn::kMultiply:          return a * b;
    case BinaryFn::kMinimum:           return is_less(type, signed_a, signed_b) ? a : b;
    case BinaryFn::kMaximum:           return is_less(type, signed_a, signed_b) ? b : a;
    case BinaryFn::kSquaredDifference: return (a - b) * (a - b);
    case BinaryFn::kPrelu:             return is_less(type, signed_a, 0) ? a * b : a;
    case BinaryFn::kPower:             return power(type, a, b);
    case BinaryFn::kAnd:               return a & b;
    case BinaryFn::kOr:                return a | b;
    case BinaryFn::kXor:               return a ^ b;
    case BinaryFn::kShiftLeft:         return a << shift;
    case BinaryFn::kShiftRight:        return is_unsigned(type) ? a >> shift : static_cast<uint64_t>(signed_a >> shift);
    default:                           return divide(function, type, a, b);
  }
  // clang-format on
}

bool is_exact(const Node& node) {
  return !node.input(0).is_fractional() && !node.input(1).is_fractional() && !node.output().is_fractional();
}

float centered(const Tensor& tensor, int64_t index) {
  return static_cast<float>(load_int(tensor, index) - tensor.quantization.zero_point());
}

}  // namespace

bool QuantizedBinary::applies(BinaryFn function, const Tensor& a, const Tensor& b, const Tensor& output) {
  return function <= BinaryFn::kMultiply && a.is_quantized_8bit() && b.is_quantized_8bit() &&
         output.is_quantized_8bit();
}

QuantizedBinary::QuantizedBinary(const BinaryAttrs& attrs, const Tensor& a, const Tensor& b, const Tensor& output)
    : is_product(attrs.function == BinaryFn::kMultiply), requantize(output, attrs.clamp) {
  const float output_scale = output.quantization.scale();
  a_scale = a.quantization.scale() * (is_product ? b.quantization.scale() : 1.0F) / output_scale;
  b_scale = b.quantization.scale() / (attrs.function == BinaryFn::kSubtract ? -output_scale : output_scale);
}

Status infer_binary(const Node& node) {
  const auto attrs = node.attrs<BinaryAttrs>();
  THIMBLE_TRY(require_known(attrs.function));
  THIMBLE_TRY(require_ordered(attrs.clamp));
  THIMBLE_TRY(require_real(node));
  const bool is_bitwise = attrs.function >= BinaryFn::kAnd && attrs.function <= BinaryFn::kShiftRight;
  THIMBLE_REQUIRE(!is_bitwise || is_exact(node), "a bitwise function needs plain integers or bool");
  return broadcast_shapes(node.input(0).shape, node.input(1).shape, node.output().shape);
}

Status evaluate_binary(const Node& node, Workspace& /*workspace*/) {
  const auto attrs = node.attrs<BinaryAttrs>();
  const Tensor& a = node.input(0);
  const Tensor& b = node.input(1);
  const Tensor& output = node.output();
  const bool is_quantized = QuantizedBinary::applies(attrs.function, a, b, output);
  const QuantizedBinary rule = is_quantized ? QuantizedBinary(attrs, a, b, output) : QuantizedBinary();
  const bool on_integers = is_exact(node) && attrs.function != BinaryFn::kAtan2;
  Cursor a_cursor = Cursor::broadcasting(a.shape, output.shape);
  Cursor b_cursor = Cursor::broadcasting(b.shape, output.shape);
  for (int64_t i = 0, count = output.elements(); i < count; ++i) {
    const int64_t a_at = a_cursor.next();
    const int64_t b_at = b_cursor.next();
    if (is_quantized) {
      const float x = centered(a, a_at);
      const float y = centered(b, b_at);
      const float first = (rule.is_product ? x * y : x) * rule.a_scale;
      const float second = rule.is_product ? 0.0F : y * rule.b_scale;
      store_int(output, i, rule.requantize(first + second));
    } else if (on_integers) {
      const int64_t y = load_int(b, b_at);
      THIMBLE_REQUIRE(y != 0 || !is_division(attrs.function), "integer division by zero");
      const auto result = static_cast<int64_t>(apply_integer(attrs.function, a.type, load_int(a, a_at), y));
      store_int(output, i, attrs.clamp.is_open() ? result : attrs.clamp.apply_int(result));
    } else {
      const double result = apply_real(attrs.function, output.type, load_real(a, a_at), load_real(b, b_at));
      store_real(output, i, attrs.clamp.apply(result));
    }
  }
  return {};
}

}  // namespace thimble
