// Division and 64-bit conversions from the instructions that every 32-bit CPU has.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

namespace thimble::bare {

template <class T>
struct Division {
  T quotient;
  T remainder;
};

template <class T>
constexpr std::make_unsigned_t<T> magnitude(T value) {
  const auto bits = static_cast<std::make_unsigned_t<T>>(value);
  return value < 0 ? 0 - bits : bits;
}

// As the / and % operators, for a divisor that is not zero.
template <class T>
constexpr Division<T> divide(T dividend, T divisor) {
  auto rest = magnitude(dividend);
  const auto step = magnitude(divisor);
  decltype(rest) count = 0;
  for (int shift = std::countl_zero(step) - std::countl_zero(rest); shift >= 0; --shift) {
    const bool fits = rest >= step << shift;
    if (fits) rest -= step << shift;
    count = 2 * count + (fits ? 1 : 0);
  }
  return {static_cast<T>((dividend < 0) != (divisor < 0) ? 0 - count : count),
          static_cast<T>(dividend < 0 ? 0 - rest : rest)};
}

// As static_cast, from a 64-bit integer.
template <class Real, class T>
constexpr Real to_real(T value) {
  uint64_t bits = magnitude(value);
  // A float must be rounded once: bits that a double would round away are folded into one that it keeps.
  constexpr uint64_t kLost = 0xFFF;
  if (std::is_same_v<Real, float> && bits >> 53 != 0 && (bits & kLost) != 0) bits = (bits & ~kLost) | (kLost + 1);
  const double real = static_cast<uint32_t>(bits >> 32) * 0x1p32 + static_cast<uint32_t>(bits);
  return static_cast<Real>(value < 0 ? -real : real);
}

// As static_cast, to a 64-bit integer that can hold the value.
template <class T>
constexpr T to_integer(double value) {
  const double size = value < 0 ? -value : value;
  const auto high = static_cast<uint32_t>(size * 0x1p-32);
  const uint64_t bits = uint64_t{high} << 32 | static_cast<uint32_t>(size - high * 0x1p32);
  return static_cast<T>(value < 0 ? 0 - bits : bits);
}

}  // namespace thimble::bare
