// An operator on images that can compute any band of its output's rows. chain.h runs them.
#pragma once

#include <cstddef>

#include "backends/cpu/dispatch.h"
#include "ops/window.h"

namespace thimble {
struct Tensor;
}

namespace thimble::cpu {

struct Range {
  int first = 0;
  int end = 0;

  int size() const { return end - first; }
};

// Some rows of an image. After `count` of them they wrap around, once at most.
struct Rows {
  std::byte* data = nullptr;
  size_t stride = 0;
  int first = 0;  // the row at `data`
  int count = 0;

  std::byte* operator[](int row) const {
    const int place = row - first;
    return data + static_cast<size_t>(place < count ? place : place - count) * stride;
  }
};

// One call's work.
struct Band {
  Rows input;         // holds those that the band needs
  std::byte* output;  // its first row
  int image;
  Range rows;
  Range channels;  // all, unless the layer splits_channels
  std::byte* scratch;
};

// Each kind of layer derives from this, and `compute` casts back.
struct Layer {
  const char* kernel = "";
  void (*compute)(const Layer& layer, const Band& band) = nullptr;
  // The input rows that some output rows need, if they are not those under `y`. Both ends only move forwards.
  Range (*needs)(const Layer& layer, Range rows) = nullptr;
  const Tensor* input = nullptr;
  const Tensor* output = nullptr;
  int batch = 1;
  Sweep y;
  Sweep x;
  int in_channels = 0;
  int out_channels = 0;
  size_t in_row_bytes = 0;
  size_t out_row_bytes = 0;
  uint64_t scratch_bytes = 0;
  // For the choice of threads and bands.
  float cycles_per_row = 0;
  size_t weight_bytes = 0;
  bool splits_channels = false;  // at multiples of kChannelGranule
  int row_granule = 1;           // if more, bands start at multiples of it, and the layer joins no chain
};

inline constexpr int kChannelGranule = 16;

// How an 8-bit tensor's elements give their distance from the zero point: (byte ^ flip) - zero.
struct ByteCode {
  uint8_t flip = 0;
  int32_t zero = 0;
};

// A Requantizer's numbers, or a float's Clamp.
struct Bounds {
  float low = 0;
  float high = 0;
  int32_t zero_point = 0;
};

}  // namespace thimble::cpu
