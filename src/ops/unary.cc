// Unary and Cast.
#include <bit>
#include <numbers>

#include "base/halves.h"
#include "ops/checks.h"
#include "ops/elementwise.h"
#include "ops/special_functions.h"

namespace thimble {
namespace {

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

double truth(bool value) { return value ? 1 : 0; }

// False for the functions that go by real values.
bool apply_to_integer(const UnaryAttrs& attrs, DType type, int64_t& x) {
  const auto bits = static_cast<uint64_t>(x);
  const bool is_negative = is_less(type, x, 0);
  switch (attrs.function) {
    case UnaryFn::kClamp:
      x = Clamp{attrs.alpha, attrs.beta}.apply_int(x);
      return true;
    case UnaryFn::kAbs:
      x = static_cast<int64_t>(is_negative ? 0 - bits : bits);
      return true;
    case UnaryFn::kNegate:
      x = static_cast<int64_t>(0 - bits);
      return true;
    case UnaryFn::kSquare:
      x = static_cast<int64_t>(bits * bits);
      return true;
    case UnaryFn::kNot:
      x = static_cast<int64_t>(type == DType::kBool ? bits ^ 1 : ~bits);
      return true;
    case UnaryFn::kPopCount:
      x = std::popcount(bits << (64 - 8 * element_size(type)));
      return true;
    case UnaryFn::kFloor:
    case UnaryFn::kCeil:
    case UnaryFn::kRound:
    case UnaryFn::kTruncate:
      return true;
    default:
      return false;
  }
}

}  // namespace

double apply_unary(const UnaryAttrs& attrs, double x) {
  // clang-format off
  switch (attrs.function) {
    case UnaryFn::kClamp:       return Clamp{attrs.alpha, attrs.beta}.apply(x);
    case UnaryFn::kAbs:         return std::fabs(x);
    case UnaryFn::kNegate:      return -x;
    case UnaryFn::kSign:        return std::isnan(x) ? x : truth(x > 0) - truth(x < 0);
    case UnaryFn::kSquare:      return x * x;
    case UnaryFn::kNot:         return truth(x == 0);
    case UnaryFn::kFloor:       return std::floor(x);
    case UnaryFn::kCeil:        return std::ceil(x);
    case UnaryFn::kRound:       return std::nearbyint(x);
    case UnaryFn::kTruncate:    return std::trunc(x);
    case UnaryFn::kSqrt:        return std::sqrt(x);
    case UnaryFn::kRsqrt:       return 1 / std::sqrt(x);
    case UnaryFn::kReciprocal:  return 1 / x;
    case UnaryFn::kExp:         return std::exp(x);
    case UnaryFn::kExpm1:       return std::expm1(x);
    case UnaryFn::kLog:         return std::log(x);
    case UnaryFn::kLog1p:       return std::log1p(x);
    case UnaryFn::kSin:         return std::sin(x);
    case UnaryFn::kCos:         return std::cos(x);
    case UnaryFn::kTan:         return std::tan(x);
    case UnaryFn::kAsin:        return std::asin(x);
    case UnaryFn::kAcos:        return std::acos(x);
    case UnaryFn::kAtan:        return std::atan(x);
    case UnaryFn::kSinh:        return std::sinh(x);
    case UnaryFn::kCosh:        return std::cosh(x);
    case UnaryFn::kTanh:        return std::tanh(x);
    case UnaryFn::kAsinh:       return std::asinh(x);
    case UnaryFn::kAcosh:       return std::acosh(x);
    case UnaryFn::kAtanh:       return std::atanh(x);
    case UnaryFn::kErf:         return std::erf(x);
    case UnaryFn::kErfc:        return std::erfc(x);
    case UnaryFn::kSigmoid:     return sigmoid(x);
    case UnaryFn::kSoftplus:    return std::max(x, 0.0) + std::log1p(std::exp(-std::fabs(x)));
    case UnaryFn::kLeakyRelu:   return x < 0 ? attrs.alpha * x : x;
    case UnaryFn::kElu:         return x < 0 ? attrs.alpha * std::expm1(x) : x;
    case UnaryFn::kHardSigmoid: return Clamp{0, 1}.apply(attrs.alpha * x + attrs.beta);
    case UnaryFn::kHardSwish:   return x * Clamp{0, 6}.apply(x + 3) / 6;
    case UnaryFn::kSwish:       return x * sigmoid(x);
    case UnaryFn::kGelu:        return x * std::erfc(-x / std::numbers::sqrt2) / 2;
    case UnaryFn::kGeluTanh:    return x * sigmoid(std::sqrt(8 / std::numbers::pi) * (x + 0.044715 * x * x * x));
    case UnaryFn::kIsNan:       return truth(std::isnan(x));
    case UnaryFn::kIsInf:       return truth(std::isinf(x));
    case UnaryFn::kIsFinite:    return truth(std::isfinite(x));
    case UnaryFn::kRoundAway:   return std::round(x);
    case UnaryFn::kLgamma:      return log_gamma(x);
    case UnaryFn::kDigamma:     return digamma(x);
    case UnaryFn::kErfinv:      return inverse_erf(x);
    case UnaryFn::kPopCount:
    case UnaryFn::kCount:       break;
  }
  // clang-format on
  return x;
}

Status infer_unary(const Node& node) {
  const auto attrs = node.attrs<UnaryAttrs>();
  THIMBLE_TRY(require_known(attrs.function));
  THIMBLE_TRY(require_real(node));
  if (attrs.function == UnaryFn::kClamp) THIMBLE_TRY(require_ordered({attrs.alpha, attrs.beta}));
  if (attrs.function == UnaryFn::kPopCount) {
    THIMBLE_TRY(require_indices(node.input(0), "the input"));
    THIMBLE_TRY(require_indices(node.output(), "the output"));
  }
  node.output().shape = node.input(0).shape;
  return {};
}

Status evaluate_unary(const Node& node, Workspace& /*workspace*/) {
  const auto attrs = node.attrs<UnaryAttrs>();
  const Tensor& x = node.input(0);
  const Tensor& output = node.output();
  const bool is_exact = !x.is_fractional() && !output.is_fractional();
  for (int64_t i = 0, count = x.elements(); i < count; ++i) {
    if (int64_t value = is_exact ? load_int(x, i) : 0; is_exact && apply_to_integer(attrs, x.type, value)) {
      store_int(output, i, value);
    } else {
      store_real(output, i, apply_unary(attrs, load_real(x, i)));
    }
  }
  return {};
}

Status infer_cast(const Node& node) {
  if (!node.input(0).same_encoding(node.output())) THIMBLE_TRY(require_real(node));
  node.output().shape = node.input(0).shape;
  return {};
}

Status evaluate_cast(const Node& node, Workspace& workspace) {
  const Tensor& x = node.input(0);
  const Tensor& output = node.output();
  if (x.same_encoding(output)) return evaluate_view(node, workspace);
  // Whole models are stored this way, and opening one widens every weight.
  const auto count = static_cast<size_t>(x.elements());
  if (x.type == DType::kFloat16 && output.type == DType::kFloat32) {
    widen_halves({x.as<uint16_t>(), count}, output.as<float>());
    return {};
  }
  if (x.type == DType::kFloat32 && output.type == DType::kFloat16) {
    narrow_to_halves({x.as<float>(), count}, output.as<uint16_t>());
    return {};
  }
  const bool is_exact = !x.is_fractional() && !output.is_fractional();
  for (int64_t i = 0, end = x.elements(); i < end; ++i) {
    if (is_exact) {
      store_int(output, i, load_int(x, i));
    } else {
      store_real(output, i, load_real(x, i));
    }
  }
  return {};
}

}  // namespace thimble
