// The helpers that 32-bit targets call give what the compiler's own operators do.
#include "../../../kit/bare/arithmetic.h"

#include <doctest/doctest.h>

#include <limits>
#include <random>
#include <vector>

namespace thimble::bare {
namespace {

// Of every width, with the neighbours of the values that round to a tie.
template <class T>
std::vector<T> samples() {
  std::vector<T> values = {0, 1, static_cast<T>(-1), std::numeric_limits<T>::min(), std::numeric_limits<T>::max()};
  std::mt19937_64 random(1);
  for (int shift = 0; shift < 64; ++shift) {
    const uint64_t tie = (uint64_t{1} << 63 | uint64_t{1} << 39) >> shift;
    for (const uint64_t bits : {random() >> shift, 0 - (random() >> shift), tie - 1, tie, tie + 1}) {
      values.push_back(static_cast<T>(bits));
    }
  }
  return values;
}

TEST_CASE_TEMPLATE("division by shifting", T, int32_t, uint32_t, int64_t, uint64_t) {
  const std::vector<T> values = samples<T>();
  int wrong = 0;
  for (const T a : values) {
    for (const T b : values) {
      if (b == 0 || (a == std::numeric_limits<T>::min() && b == static_cast<T>(-1))) continue;
      const auto [quotient, remainder] = divide(a, b);
      wrong += quotient != a / b || remainder != a % b;
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE_TEMPLATE("64-bit conversions by halves", T, int64_t, uint64_t) {
  for (const T value : samples<T>()) {
    CAPTURE(value);
    CHECK(to_real<double>(value) == static_cast<double>(value));
    CHECK(to_real<float>(value) == static_cast<float>(value));
    const double real = static_cast<double>(value) * 0.7;
    CHECK(to_integer<T>(real) == static_cast<T>(real));
  }
}

}  // namespace
}  // namespace thimble::bare
