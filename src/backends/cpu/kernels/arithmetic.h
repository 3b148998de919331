// The two kinds of arithmetic that convolution kernels are written over: how words multiply, and how sums are stored.
#pragma once

#include "backends/cpu/conv_layers.h"
#include "backends/cpu/kernels/vector.h"

namespace thimble::cpu::THIMBLE_ISA {
namespace {

// Where the sums of some evenly spaced pixels go.
struct Place {
  std::byte* output;  // channel 0 of the first pixel
  size_t output_step;
  const std::byte* residual;
  size_t residual_step;

  Place operator+(size_t pixels) const {
    return {output + pixels * output_step, output_step, residual + pixels * residual_step, residual_step};
  }
};

// Of the band's first pixel.
inline Place place_of(const WeightedLayer& layer, const Band& band, size_t element_size) {
  const Epilogue& epilogue = layer.epilogue;
  Place place = {band.output, layer.out_channels * element_size, nullptr, epilogue.residual_channels * element_size};
  if (place.residual_step != 0) {
    const size_t pixel = (static_cast<size_t>(band.image) * layer.y.output + band.rows.first) * layer.x.output;
    place.residual = static_cast<const std::byte*>(*epilogue.residual) + pixel * place.residual_step;
  }
  return place;
}

// Calls body(sum, address) for the first `pixels` of the sums, at addresses `step` apart.
template <class Sum, int kCount, class Byte, class Body>
THIMBLE_INLINE void for_pixels(Sum (&sums)[kCount], int pixels, Byte* address, size_t step, const Body& body) {
  THIMBLE_UNROLL
  for (int index = 0; index < kCount; ++index) {
    if (index == 0 || index < pixels) body(sums[index], address + index * step);
  }
}

template <class Sum, int kCount, class Body>
THIMBLE_INLINE void for_sums(Sum (&sums)[kCount], const Body& body) {
  THIMBLE_UNROLL
  for (Sum& sum : sums) body(sum);
}

THIMBLE_INLINE Whole at_most_lanes(Whole lanes, int /*limit*/) { return lanes; }
THIMBLE_INLINE size_t at_most_lanes(size_t lanes, int limit) { return std::min(lanes, static_cast<size_t>(limit)); }

struct FloatArithmetic {
  using Vector = Floats;
  static constexpr auto kTag = kFloats;
  static constexpr int kDepth = 1;
  static constexpr size_t kElementSize = sizeof(float);

  THIMBLE_INLINE static Floats multiply_add(Floats inputs, Floats weights, Floats sums) {
    return hn::MulAdd(inputs, weights, sums);
  }

  // The same word for every lane.
  THIMBLE_INLINE static Floats load_word(const std::byte* from) { return splat(*reinterpret_cast<const float*>(from)); }
  THIMBLE_INLINE static Floats multiply_word(Floats word, Floats weights, Floats sums) {
    return multiply_add(word, weights, sums);
  }

  struct Stager {
    static constexpr auto kTag = kFloats;
    static constexpr size_t kStep = kLanes;
    explicit Stager(const ByteCode& /*code*/) {}
    template <class Lanes>
    THIMBLE_INLINE Floats operator()(const std::byte* from, Lanes lanes) const {
      return load(kFloats, from, lanes);
    }
    static Floats padding() { return splat(0); }
  };

  // Stores sums whose epilogue is only a clamp.
  struct Writer {
    Writer(const Epilogue& epilogue, size_t /*channel*/) : clamp(epilogue.bounds) {}
    template <class Lanes>
    THIMBLE_INLINE void operator()(Floats sums, std::byte* to, Lanes lanes) const {
      store(kFloats, clamp(sums), to, lanes);
    }
    Clamper clamp;
  };

  // Runs the epilogue on one vector of channels of some pixels, and stores them.
  template <int kCount, class Lanes>
  THIMBLE_INLINE static void finish(Floats (&sums)[kCount], const Epilogue& epilogue, const Place& place, int pixels,
                                    size_t channel, Lanes lanes) {
    const auto clamp_all = [&](const Bounds& bounds) THIMBLE_LAMBDA {
      const Clamper clamp(bounds);
      for_sums(sums, [&](Floats& sum) THIMBLE_LAMBDA { sum = clamp(sum); });
    };
    if (epilogue.clamps) clamp_all(epilogue.bounds);
    if (const int left = epilogue.residual_channels - static_cast<int>(channel); left > 0) {
      const auto residual_lanes = at_most_lanes(lanes, left);
      for_pixels(sums, pixels, place.residual + 4 * channel, place.residual_step,
                 [&](Floats& sum, const std::byte* from)
                     THIMBLE_LAMBDA { sum = hn::Add(sum, load(kFloats, from, residual_lanes)); });
    }
    if (epilogue.clamps_sum) clamp_all(epilogue.sum_bounds);
    if (epilogue.slopes != nullptr) {
      const Floats slopes = load(kFloats, epilogue.slopes + channel);
      for_sums(sums, [&](Floats& sum) THIMBLE_LAMBDA { sum = prelu(sum, slopes); });
    } else if (epilogue.hard_swish) {
      for_sums(sums, [&](Floats& sum) THIMBLE_LAMBDA { sum = hard_swish(sum); });
    }
    for_pixels(sums, pixels, place.output + 4 * channel, place.output_step,
               [&](Floats& sum, std::byte* to) THIMBLE_LAMBDA { store(kFloats, sum, to, lanes); });
  }
};

struct DotStager;

// No partial sum is narrower than 32 bits, so nothing saturates.
struct DotArithmetic {
  using Vector = Ints;
  using Stager = DotStager;
  static constexpr auto kTag = kInts;
  static constexpr size_t kElementSize = 1;
  static constexpr WordFormat kFormat = dot_format(kIsa);
  static constexpr int kDepth = kFormat.depth;

  THIMBLE_INLINE static Ints multiply_add(Ints inputs, Ints weights, Ints sums) {
#if defined(THIMBLE_ISA_AVX512VNNI)
    // Highway keeps this instruction for CPUs that have much more besides.
    return {_mm512_dpbusd_epi32(sums.raw, inputs.raw, weights.raw)};
#elif defined(THIMBLE_ISA_AVXVNNI)
    return {_mm256_dpbusd_avx_epi32(sums.raw, inputs.raw, weights.raw)};
#else
    if constexpr (kDepth == 2) return multiply_add_pairs(inputs, weights, sums);
    const hn::ScalableTag<int8_t> bytes;
    return hn::SumOfMulQuadAccumulate(kInts, hn::BitCast(bytes, weights), hn::BitCast(bytes, inputs), sums);
#endif
  }

#if HWY_TARGET & HWY_ALL_NEON
  // NEON multiplies by one lane, which spares the broadcast. Highway has no such operation.
  THIMBLE_INLINE static int32x2_t load_word(const std::byte* from) {
    float bits = 0;
    __builtin_memcpy(&bits, from, sizeof(bits));
    __asm__("" : "+w"(bits));  // or the compiler would broadcast as it loads

    return vreinterpret_s32_f32(vdup_n_f32(bits));
  }
  THIMBLE_INLINE static Ints multiply_word(int32x2_t word, Ints weights, Ints sums) {
#if defined(THIMBLE_ISA_NEONDOT)
    return Ints(vdotq_lane_s32(sums.raw, vreinterpretq_s8_s32(weights.raw), vreinterpret_s8_s32(word), 0));
#else
    const int16x8_t halves = vreinterpretq_s16_s32(weights.raw);
    const int16x4_t pair = vreinterpret_s16_s32(word);
    return Ints(
        vmlal_lane_s16(vmlal_lane_s16(sums.raw, vget_low_s16(halves), pair, 0), vget_high_s16(halves), pair, 1));
#endif
  }
#else
  THIMBLE_INLINE static Ints load_word(const std::byte* from) {
    int32_t word = 0;
    __builtin_memcpy(&word, from, sizeof(word));
    return hn::Set(kInts, word);
  }
  THIMBLE_INLINE static Ints multiply_word(Ints word, Ints weights, Ints sums) {
    return multiply_add(word, weights, sums);
  }
#endif

  struct Writer {
    Writer(const Epilogue& epilogue, size_t channel)
        : scales(load(kFloats, epilogue.scales + channel)), clamp(epilogue.bounds) {}
    Floats steps(Ints sums) const { return hn::Mul(hn::ConvertTo(kFloats, sums), scales); }
    template <class Lanes>
    THIMBLE_INLINE void operator()(Ints sums, std::byte* to, Lanes lanes) const {
      store_low_bytes(clamp.requantize(steps(sums)), to, lanes);
    }
    Floats scales;
    Clamper clamp;
  };

  // For an epilogue that only_saturates.
  struct Saturator : Writer {
    using Writer::Writer;
    THIMBLE_INLINE void operator()(Ints sums, std::byte* to, Whole lanes) const {
      saturate(steps(sums), clamp.zero_point, to, lanes);
    }
  };

  template <int kCount, class Lanes>
  THIMBLE_INLINE static void finish(Ints (&sums)[kCount], const Epilogue& epilogue, const Place& place, int pixels,
                                    size_t channel, Lanes lanes) {
    const Floats scales = load(kFloats, epilogue.scales + channel);
    Floats steps[kCount];
    THIMBLE_UNROLL
    for (int index = 0; index < kCount; ++index) steps[index] = hn::Mul(hn::ConvertTo(kFloats, sums[index]), scales);
    if (kHasMasks && epilogue.only_saturates) {
      const Ints zero_point = hn::Set(kInts, epilogue.bounds.zero_point);
      return for_pixels(steps, pixels, place.output + channel, place.output_step,
                        [&](Floats& value, std::byte* to) THIMBLE_LAMBDA { saturate(value, zero_point, to, lanes); });
    }
    const Bounds* bounds = &epilogue.bounds;
    if (epilogue.residual != nullptr) {
      add_residual(steps, epilogue, place, pixels, channel, lanes);
      bounds = &epilogue.sum_bounds;
    }
    const Clamper clamp(*bounds);
    for_pixels(steps, pixels, place.output + channel, place.output_step,
               [&](Floats& value, std::byte* to)
                   THIMBLE_LAMBDA { store_low_bytes(clamp.requantize(value), to, lanes); });
  }

 private:
  // Where narrowing to int8 is one instruction, that is all the clamping it takes.
  template <class Lanes>
  THIMBLE_INLINE static void saturate(Floats steps, Ints zero_point, std::byte* to, Lanes lanes) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
    const Ints values = hn::Add(Ints{_mm512_cvtps_epi32(steps.raw)}, zero_point);
    store(kLaneBytes, hn::Vec<decltype(kLaneBytes)>{_mm512_cvtsepi32_epi8(values.raw)}, to, lanes);
#else
    constexpr hn::RebindToSigned<decltype(kLaneBytes)> kSigned;
    store(kSigned, hn::DemoteTo(kSigned, hn::Add(hn::NearestInt(steps), zero_point)), to, lanes);
#endif
  }

  [[maybe_unused]] THIMBLE_INLINE static Ints multiply_add_pairs(Ints inputs, Ints weights, Ints sums) {
    const hn::ScalableTag<int16_t> halves;
    return hn::Add(sums, hn::WidenMulPairwiseAdd(kInts, hn::BitCast(halves, inputs), hn::BitCast(halves, weights)));
  }

  template <int kCount, class Lanes>
  THIMBLE_INLINE static void add_residual(Floats (&steps)[kCount], const Epilogue& epilogue, const Place& place,
                                          int pixels, size_t channel, Lanes lanes) {
    const Clamper clamp(epilogue.bounds);
    const Floats own_scale = splat(epilogue.own_scale);
    for_sums(steps, [&](Floats& value) THIMBLE_LAMBDA {
      value = hn::Mul(hn::Sub(hn::Add(clamp(value), splat(kRounder)), splat(kRounder)), own_scale);
    });
    const int left = epilogue.residual_channels - static_cast<int>(channel);
    if (left <= 0) return;
    const ByteReader reader(epilogue.residual_code);
    const Floats scale = hn::IfThenElseZero(hn::FirstN(kFloats, left), splat(epilogue.residual_scale));
    const auto residual_lanes = at_most_lanes(lanes, left);
    for_pixels(steps, pixels, place.residual + channel, place.residual_step,
               [&](Floats& value, const std::byte* from)
                   THIMBLE_LAMBDA { value = hn::Add(value, hn::Mul(reader.floats(from, residual_lanes), scale)); });
  }
};

// For the ragged edge on CPUs with no masks. `sums` is [vector, pixel].
template <class Arithmetic>
[[gnu::noinline]] void finish_slowly(const typename Arithmetic::Vector* sums, int pixel_stride,
                                     const Epilogue& epilogue, const Place& place, int pixels, size_t channel,
                                     int channels) {
  THIMBLE_KEEP_LOOP
  for (int done = 0; done < channels; done += kLanes, sums += pixel_stride) {
    THIMBLE_KEEP_LOOP
    for (int pixel = 0; pixel < pixels; ++pixel) {
      typename Arithmetic::Vector one[] = {sums[pixel]};
      Arithmetic::finish(one, epilogue, place + pixel, 1, channel + done, static_cast<size_t>(channels - done));
    }
  }
}

// Whether these channels, or those of them that the residual has, end part way through a vector.
THIMBLE_INLINE bool is_ragged(const Epilogue& epilogue, size_t channel, int channels) {
  const int residual_left = epilogue.residual_channels - static_cast<int>(channel);
  return channels % kLanes != 0 || (residual_left > 0 && residual_left < channels && residual_left % kLanes != 0);
}

// Finishes the first `channels` channels of the first `pixels` pixels of a tile.
template <class Arithmetic, int kVectors, int kCount>
THIMBLE_INLINE void finish_tile(typename Arithmetic::Vector (&sums)[kVectors][kCount], const Epilogue& epilogue,
                                const Place& place, int pixels, size_t channel, int channels) {
  const bool has_ragged_end = is_ragged(epilogue, channel, channels);
  if (!kHasMasks && has_ragged_end) [[unlikely]] {
    typename Arithmetic::Vector copy[kVectors * kCount];
    THIMBLE_UNROLL
    for (int index = 0; index < kVectors * kCount; ++index) copy[index] = sums[index / kCount][index % kCount];
    return finish_slowly<Arithmetic>(copy, kCount, epilogue, place, pixels, channel, channels);
  }
  THIMBLE_UNROLL
  for (int vector = 0; vector < kVectors; ++vector, channel += kLanes) {
    const int lanes = std::min(kLanes, channels - vector * kLanes);
    if (vector > 0 && lanes <= 0) break;
    if (kHasMasks && has_ragged_end && is_ragged(epilogue, channel, lanes)) {
      Arithmetic::finish(sums[vector], epilogue, place, pixels, channel, static_cast<size_t>(lanes));
    } else {
      Arithmetic::finish(sums[vector], epilogue, place, pixels, channel, Whole());
    }
  }
}

// Turns 8-bit elements into what a DotArithmetic word holds.
struct DotStager {
  static constexpr int kDepth = DotArithmetic::kDepth;
  using Element = std::conditional_t<kDepth == 4, uint8_t, int16_t>;
  static constexpr hn::ScalableTag<Element> kTag = {};
  static constexpr hn::Rebind<uint8_t, hn::ScalableTag<Element>> kSource = {};
  static constexpr size_t kStep = hn::MaxLanes(kTag);

  explicit DotStager(const ByteCode& code)
      : flip(hn::Set(kSource, code.flip ^ DotArithmetic::kFormat.offset)),
        zero(hn::Set(kTag, static_cast<Element>(code.zero ^ DotArithmetic::kFormat.offset))) {}

  template <class Lanes>
  THIMBLE_INLINE hn::Vec<decltype(kTag)> operator()(const std::byte* from, Lanes lanes) const {
    return widen(kTag, hn::Xor(load(kSource, from, lanes), flip));
  }
  // What stands for a real zero.
  hn::Vec<decltype(kTag)> padding() const { return kDepth == 4 ? zero : hn::Zero(kTag); }

  hn::Vec<decltype(kSource)> flip;
  hn::Vec<decltype(kTag)> zero;

 private:
  template <class Tag, class Bytes>
  THIMBLE_INLINE auto widen(Tag tag, Bytes bytes) const {
    if constexpr (sizeof(hn::TFromD<Tag>) == 1) {
      return bytes;
    } else {
      return hn::Sub(hn::PromoteTo(tag, bytes), zero);
    }
  }
};

// Fills whole vectors, so it may write past the end. Gives the end.
template <class Tag>
THIMBLE_INLINE std::byte* fill(Tag tag, hn::Vec<Tag> value, std::byte* to, size_t bytes) {
  THIMBLE_KEEP_LOOP
  for (size_t done = 0; done < bytes; done += sizeof(value)) store(tag, value, to + done);
  return to + bytes;
}

// How a staged row's pixels divide into padding and input.
struct PaddedRow {
  explicit PaddedRow(const WeightedLayer& layer)
      : before(std::min(layer.x.pad_before, layer.padded_width)),
        inside(std::min<size_t>(layer.x.input, layer.padded_width - before)),
        after(layer.padded_width - before - inside) {}

  size_t before;
  size_t inside;
  size_t after;
};

}  // namespace
}  // namespace thimble::cpu::THIMBLE_ISA
