// Float convolution that multiplies and sums in float16, twice as many at once. The epilogue is in float32.
#include "backends/cpu/kernels/conv.h"

namespace thimble::cpu::THIMBLE_ISA {
namespace {

struct HalfArithmetic : FloatArithmetic {
  static constexpr int kDepth = kHalfFormat.depth;

  struct Stager : FloatArithmetic::Stager {
    using FloatArithmetic::Stager::Stager;
    static constexpr hn::Rebind<uint16_t, decltype(kFloats)> kTag = {};
    using Halves = hn::Vec<decltype(kTag)>;

    template <class Lanes>
    THIMBLE_INLINE Halves operator()(const std::byte* from, Lanes lanes) const {
      return Halves(vreinterpret_u16_f16(vcvt_f16_f32(load(kFloats, from, lanes).raw)));
    }
    static Halves padding() { return hn::Zero(kTag); }
  };
};

THIMBLE_INLINE float16x8_t halves(Floats bits) { return vreinterpretq_f16_f32(bits.raw); }

// Two vectors hold eight channels: one the sums of the words' first halves, and one those of their second.
template <>
struct Multiplier<HalfArithmetic> {
  static constexpr int kWords = 1;
  static constexpr int kPixelGranule = 1;

  // The bias is added at the end, in float32.
  template <class Sums>
  THIMBLE_INLINE static void begin(Sums& sums) {
    for_sums(sums,
             [](auto& column) THIMBLE_LAMBDA { for_sums(column, [](Floats& sum) THIMBLE_LAMBDA { sum = splat(0); }); });
  }

  template <int kVectors, int kPixels>
  THIMBLE_INLINE static void step(Floats (&sums)[kVectors][kPixels], const std::byte* weights, size_t panel_bytes,
                                  const std::byte* const (&windows)[kPixels], size_t at) {
    float16x8_t panel[kVectors];
    THIMBLE_UNROLL
    for (int vector = 0; vector < kVectors; ++vector) {
      panel[vector] = halves(load(kFloats, weight_vector(weights, panel_bytes, vector)));
    }
    THIMBLE_UNROLL
    for (int row = 0; row < kPixels; ++row) {
      const float16x4_t word = vreinterpret_f16_s32(DotArithmetic::load_word(windows[row] + at));
      THIMBLE_UNROLL
      for (int vector = 0; vector < kVectors; vector += 2) {
        Floats& first = sums[vector][row];
        Floats& second = sums[vector + 1][row];
        first = Floats(vreinterpretq_f32_f16(vfmaq_lane_f16(halves(first), panel[vector], word, 0)));
        second = Floats(vreinterpretq_f32_f16(vfmaq_lane_f16(halves(second), panel[vector + 1], word, 1)));
      }
    }
  }

  template <int kVectors, int kPixels>
  THIMBLE_INLINE static void end(Floats (&sums)[kVectors][kPixels], const Epilogue& epilogue, size_t channel) {
    const float* bias = static_cast<const float*>(epilogue.bias) + channel;
    THIMBLE_UNROLL
    for (int vector = 0; vector < kVectors; vector += 2, bias += 2 * kLanes) {
      THIMBLE_UNROLL
      for (int row = 0; row < kPixels; ++row) {
        const float16x8_t both = vaddq_f16(halves(sums[vector][row]), halves(sums[vector + 1][row]));
        sums[vector][row] = hn::Add(Floats(vcvt_f32_f16(vget_low_f16(both))), load(kFloats, bias));
        sums[vector + 1][row] = hn::Add(Floats(vcvt_high_f32_f16(both)), load(kFloats, bias + kLanes));
      }
    }
  }
};

}  // namespace

void conv_f16(const Layer& layer, const Band& band) {
  convolve<HalfArithmetic>(static_cast<const ConvLayer&>(layer), band);
}

}  // namespace thimble::cpu::THIMBLE_ISA
