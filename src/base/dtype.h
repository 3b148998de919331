// Element types.
#pragma once

#include <cstddef>
#include <cstdint>

#include "thimble/thimble.h"

namespace thimble {

// The values are the C ABI's, and are stored in Programs.
enum class DType : uint8_t {
  kFloat32 = THIMBLE_FLOAT32,
  kFloat16 = THIMBLE_FLOAT16,
  kFloat64 = THIMBLE_FLOAT64,
  kBFloat16 = THIMBLE_BFLOAT16,
  kInt8 = THIMBLE_INT8,
  kInt16 = THIMBLE_INT16,
  kInt32 = THIMBLE_INT32,
  kInt64 = THIMBLE_INT64,
  kUInt8 = THIMBLE_UINT8,
  kUInt16 = THIMBLE_UINT16,
  kUInt32 = THIMBLE_UINT32,
  kUInt64 = THIMBLE_UINT64,
  kBool = THIMBLE_BOOL,
  kComplex64 = THIMBLE_COMPLEX64,
  kString = THIMBLE_STRING,
};
inline constexpr unsigned kDTypeCount = THIMBLE_STRING + 1;

// A string element is a handle, so operators that only move data treat it like a number.
using String = thimble_string;

const char* type_name(DType type);

constexpr size_t element_size(DType type) {
  constexpr uint8_t kSizes[kDTypeCount] = {4, 2, 8, 2, 1, 2, 4, 8, 1, 2, 4, 8, 1, 8, sizeof(String)};
  return kSizes[static_cast<size_t>(type)];
}

constexpr bool is_float(DType type) { return type <= DType::kBFloat16; }
constexpr bool is_integer(DType type) { return type >= DType::kInt8 && type <= DType::kUInt64; }
constexpr bool is_unsigned(DType type) { return type >= DType::kUInt8 && type <= DType::kUInt64; }
constexpr bool is_8bit(DType type) { return type == DType::kInt8 || type == DType::kUInt8; }
// Whether an element is one real number; bool counts.
constexpr bool is_real(DType type) { return type <= DType::kBool; }

// The range of an integer type; uint64's is cut to what an int64 holds.
constexpr int64_t max_value(DType type) {
  const size_t bits = 8 * element_size(type) - (is_unsigned(type) ? 0 : 1);
  return bits >= 63 ? INT64_MAX : (int64_t{1} << bits) - 1;
}
constexpr int64_t min_value(DType type) { return is_unsigned(type) ? 0 : -max_value(type) - 1; }

// Narrowing rounds to nearest, ties to even.
float from_float16(uint16_t bits);
uint16_t to_float16(float value);
float from_bfloat16(uint16_t bits);
uint16_t to_bfloat16(float value);

}  // namespace thimble
