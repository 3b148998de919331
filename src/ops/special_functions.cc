#include "ops/special_functions.h"

#include <cmath>
#include <numbers>

namespace thimble {
namespace {

using std::numbers::pi;

// From here on the asymptotic series are good to double precision.
constexpr double kLarge = 20;

}  // namespace

double log_gamma(double x) {
  if (std::isinf(x) || (x <= 0 && x == std::floor(x))) return INFINITY;
  if (x <= -kLarge) return std::log(pi / std::fabs(std::sin(pi * (x - std::round(x))))) - log_gamma(1 - x);
  if (x < kLarge) return std::log(std::fabs(std::tgamma(x)));
  const double r = 1 / (x * x);
  const double tail = (1.0 / 12 - r * (1.0 / 360 - r * (1.0 / 1260 - r / 1680))) / x;
  return (x - 0.5) * std::log(x) - x + std::log(2 * pi) / 2 + tail;
}

double digamma(double x) {
  if (x <= 0) return x == std::floor(x) ? NAN : digamma(1 - x) - pi / std::tan(pi * (x - std::round(x)));
  if (x < kLarge) return digamma(x + 1) - 1 / x;
  const double r = 1 / (x * x);
  return std::log(x) - 0.5 / x - r * (1.0 / 12 - r * (1.0 / 120 - r * (1.0 / 252 - r / 240)));
}

// Newton's method, on the logarithm of erfc in the tails, where that is nearly a parabola.
double inverse_erf(double x) {
  const double target = std::fabs(x);
  if (!(target < 1)) return target == 1 ? x * INFINITY : NAN;
  double y = std::sqrt(-std::log1p(-target * target));
  for (int step = 0; step < 6; ++step) {
    const double slope = 2 * std::numbers::inv_sqrtpi * std::exp(-y * y);
    y += (target < 0.5 ? target - std::erf(y) : std::erfc(y) * std::log(std::erfc(y) / (1 - target))) / slope;
  }
  return std::copysign(y, x);
}

}  // namespace thimble
