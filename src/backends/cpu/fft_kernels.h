// What the Fourier transform's kernel is given.
#pragma once

#include "backends/cpu/layer.h"
#include "ops/fft.h"

namespace thimble::cpu {

struct FftPlan {
  // Each lane of a vector takes a row, and no vector has more.
  static constexpr int kMostLanes = 8;
  static constexpr int kLargestFactor = 13;

  // Two copies of the points.
  size_t scratch_bytes() const { return 4 * sizeof(double) * kMostLanes * length; }

  FftKind kind = FftKind::kForward;
  int length = 0;
  int in_width = 0;  // in elements, real or complex
  int out_width = 0;
  const Complex* roots = nullptr;  // the `length` roots of 1, clockwise
};

THIMBLE_PER_ISA(fft_f32, void(const FftPlan& plan, const float* input, float* output, Range rows, std::byte* scratch))

}  // namespace thimble::cpu
