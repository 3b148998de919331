// 8-bit convolution with smmla, which multiplies eight bytes of two pixels by eight of two channels.
#include "backends/cpu/kernels/conv.h"

namespace thimble::cpu::THIMBLE_ISA {
namespace {

// The vectors of two pixels hold the same four channels as two squares of sums.
template <>
struct Multiplier<DotArithmetic> {
  static constexpr int kWords = DotArithmetic::kFormat.words;
  static constexpr int kPixelGranule = 2;

  template <int kVectors, int kPixels>
  THIMBLE_INLINE static void begin(Ints (&sums)[kVectors][kPixels]) {
    for_sums(sums, [](Ints(&column)[kPixels]) THIMBLE_LAMBDA {
      THIMBLE_UNROLL
      for (int row = 0; row < kPixels; row += 2) {
        const Ints first = hn::ConcatLowerLower(kInts, column[row + 1], column[row]);
        column[row + 1] = hn::ConcatUpperUpper(kInts, column[row + 1], column[row]);
        column[row] = first;
      }
    });
  }

  template <int kVectors, int kPixels>
  THIMBLE_INLINE static void step(Ints (&sums)[kVectors][kPixels], const std::byte* weights, size_t panel_bytes,
                                  const std::byte* const (&windows)[kPixels], size_t at) {
    const auto bytes = [](const std::byte* from) THIMBLE_LAMBDA { return reinterpret_cast<const int8_t*>(from); };
    int8x16_t pairs[kPixels / 2];
    THIMBLE_UNROLL
    for (int row = 0; row < kPixels; row += 2) {
      pairs[row / 2] = vcombine_s8(vld1_s8(bytes(windows[row] + at)), vld1_s8(bytes(windows[row + 1] + at)));
    }
    THIMBLE_UNROLL
    for (int vector = 0; vector < kVectors; ++vector) {
      const int8_t* channels = bytes(weight_vector(weights, panel_bytes, vector, kWords));
      const int8x16_t halves[] = {vld1q_s8(channels), vld1q_s8(channels + sizeof(int8x16_t))};
      THIMBLE_UNROLL
      for (int row = 0; row < kPixels; ++row) {
        sums[vector][row] = Ints(vmmlaq_s32(sums[vector][row].raw, pairs[row / 2], halves[row % 2]));
      }
    }
  }

  // That exchange undoes itself.
  template <class Sums>
  THIMBLE_INLINE static void end(Sums& sums, const Epilogue& /*epilogue*/, size_t /*channel*/) {
    begin(sums);
  }
};

}  // namespace

void conv_q8(const Layer& layer, const Band& band) {
  convolve<DotArithmetic>(static_cast<const ConvLayer&>(layer), band);
}

// No two of its channels share an input, so smmla has nothing to offer.
void depthwise_q8(const Layer& layer, const Band& band) { neondot::depthwise_q8(layer, band); }

}  // namespace thimble::cpu::THIMBLE_ISA
