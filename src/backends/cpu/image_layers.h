// What the pooling and resizing kernels are given.
#pragma once

#include "backends/cpu/layer.h"
#include "ops/resize.h"

namespace thimble::cpu {

// Combines the window's rows into one in its scratch, of 32-bit numbers, and then that row's columns.
struct PoolLayer : Layer {
  enum class Kind : uint8_t { kMax, kMin, kAverage, kSum };  // 8-bit has no kMin
  Kind kind = Kind::kMax;
  // An average's divisor is the product of these for its row and column.
  const int* row_counts = nullptr;
  const int* column_counts = nullptr;
  Bounds bounds;
  ByteCode input_code;
  float input_scale = 1;
  float output_scale = 1;
};

// 8-bit sums of fewer elements than this fit 32 bits.
inline constexpr int64_t kMaxVectorSum = 1 << 23;

// Keeps two input rows in its scratch, widened and as floats, and blends them.
struct ResizeLayer : Layer {
  const ResizeSample* rows = nullptr;
  const ResizeSample* columns = nullptr;
  size_t widened_stride = 0;  // in floats
  Bounds bounds;
  ByteCode input_code;
  float multiplier = 1;
};

THIMBLE_PER_ISA(pool_f32, void(const Layer&, const Band&))
THIMBLE_PER_ISA(pool_q8, void(const Layer&, const Band&))
THIMBLE_PER_ISA(pool_taps, void(const Layer&, const Band&))
// Spreads a row of pixels over one row of windows that tile the output. Gives false if a tap is outside its window.
THIMBLE_PER_ISA(unpool_row, bool(const Layer& layer, const float* values, const float* taps, float* output))
THIMBLE_PER_ISA(resize_f32, void(const Layer&, const Band&))
THIMBLE_PER_ISA(resize_q8, void(const Layer&, const Band&))

}  // namespace thimble::cpu
