// Reading and writing elements of any type, so that one reference kernel serves them all.
#pragma once

#include <cmath>

#include "ops/tensor.h"

namespace thimble {

// The value that an element stands for: a quantized one is dequantized, in float32. The type must be is_real.
double load_real(const Tensor& tensor, int64_t index);

// Stores the nearest value. Quantizing is round_even(value / scale) + zero_point in float32, saturated. A plain integer
// is truncated towards zero and saturated, with NaN as 0; a bool is whether the value is not zero.
void store_real(const Tensor& tensor, int64_t index, double value);

// The stored bits of an integer or bool, widened; quantization is ignored. A uint64 keeps its bit pattern.
int64_t load_int(const Tensor& tensor, int64_t index);

// Wraps to an integer type; a bool is whether the value is not zero.
void store_int(const Tensor& tensor, int64_t index, int64_t value);

// Whether one load_int value of this type is less than another.
inline bool is_less(DType type, int64_t a, int64_t b) {
  return type == DType::kUInt64 ? static_cast<uint64_t>(a) < static_cast<uint64_t>(b) : a < b;
}

// Between tensors of one type.
inline void copy_elements(const Tensor& to, int64_t to_index, const Tensor& from, int64_t from_index,
                          int64_t count = 1) {
  const auto size = static_cast<int64_t>(element_size(to.type));
  copy_bytes(to.as<std::byte>() + to_index * size, from.as<std::byte>() + from_index * size,
             static_cast<size_t>(count * size));
}

// The bounds that an operator's result is held to: a fused ReLU and its kin.
struct Clamp {
  float low = -INFINITY;
  float high = INFINITY;

  bool is_open() const { return low == -INFINITY && high == INFINITY; }
  // NaN stays NaN.
  double apply(double value) const { return value < low ? low : (value > high ? high : value); }
  int64_t apply_int(int64_t value) const;
};

// The last step of every integer kernel, and Thimble's one rounding rule: a float32 count of output steps is clamped,
// rounded to nearest with ties to even, and offset by the zero point.
struct Requantizer {
  Requantizer() = default;
  Requantizer(const Tensor& output, const Clamp& clamp);

  int32_t operator()(float steps) const {
    return static_cast<int32_t>(std::nearbyint(std::min(std::max(steps, low), high))) + zero_point;
  }

  float low = 0;  // whole steps from the zero point
  float high = 0;
  int32_t zero_point = 0;
};

}  // namespace thimble
