#include "base/dtype.h"

#include <bit>

#include "base/halves.h"

namespace thimble {

const char* type_name(DType type) {
  static constexpr char kNames[kDTypeCount][10] = {"float32", "float16", "float64", "bfloat16",  "int8",
                                                   "int16",   "int32",   "int64",   "uint8",     "uint16",
                                                   "uint32",  "uint64",  "bool",    "complex64", "string"};
  return kNames[static_cast<size_t>(type)];
}

float from_float16(uint16_t bits) {
  const uint32_t sign = (bits & 0x8000U) << 16;
  const uint32_t rest = bits & 0x7FFFU;
  uint32_t magnitude = (rest << 13) + (112U << 23);
  if (rest >= 0x7C00U) magnitude |= 0x7F800000U;
  if (rest < 0x0400U) magnitude = std::bit_cast<uint32_t>(static_cast<float>(rest) * 0x1p-24F);
  return std::bit_cast<float>(sign | magnitude);
}

uint16_t to_float16(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  const uint32_t rest = bits & 0x7FFFFFFFU;
  uint32_t magnitude = 0;
  if (rest >= 0x47800000U) {
    magnitude = rest > 0x7F800000U ? 0x7E00U : 0x7C00U;
  } else if (rest < 0x38800000U) {
    // Floats near 0.5 are spaced like float16's subnormals, so the addition does the rounding.
    magnitude = std::bit_cast<uint32_t>(std::bit_cast<float>(rest) + 0.5F) - 0x3F000000U;
  } else {
    magnitude = (rest - (112U << 23) + 0xFFFU + ((rest >> 13) & 1U)) >> 13;
  }
  return static_cast<uint16_t>(((bits >> 16) & 0x8000U) | magnitude);
}

// These are here so that the compiler can inline the above, and vectorize.
void widen_halves(std::span<const uint16_t> from, float* to) {
  for (const uint16_t bits : from) *to++ = from_float16(bits);
}

void narrow_to_halves(std::span<const float> from, uint16_t* to) {
  for (const float value : from) *to++ = to_float16(value);
}

float from_bfloat16(uint16_t bits) { return std::bit_cast<float>(uint32_t{bits} << 16); }

uint16_t to_bfloat16(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  if ((bits & 0x7FFFFFFFU) > 0x7F800000U) return 0x7FC0U;
  return static_cast<uint16_t>((bits + 0x7FFFU + ((bits >> 16) & 1U)) >> 16);
}

}  // namespace thimble
