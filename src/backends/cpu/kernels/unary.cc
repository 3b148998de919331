// Kernels that map each element on its own.
#include "backends/cpu/element_kernels.h"
#include "backends/cpu/kernels/exponential.h"

namespace thimble::cpu::THIMBLE_ISA {
namespace {

template <class Function>
void map_floats(const float* input, float* output, size_t count, const Function& function) {
  // The ragged end goes through a buffer, so that the function is compiled once.
  float last[kLanes] = {};
  const size_t spare = count % kLanes;
  if (spare != 0) store(kFloats, load(kFloats, input + count - spare, spare), last);
  THIMBLE_KEEP_LOOP
  for (size_t at = 0; at < count; at += kLanes) {
    const bool is_whole = count - at >= kLanes;
    store(kFloats, function(load(kFloats, is_whole ? input + at : last)), is_whole ? output + at : last);
  }
  if (spare != 0) store(kFloats, load(kFloats, last), output + count - spare, spare);
}

// 32-bit Arm's vectors only estimate it, and get infinity wrong.
THIMBLE_INLINE Floats square_root(Floats x) { return hn::IfThenElse(hn::Eq(x, splat(INFINITY)), x, hn::Sqrt(x)); }

}  // namespace

void unary_f32(const ElementMap& map, const void* input, void* output, size_t count) {
  const auto apply = [&](const auto& function) {
    map_floats(static_cast<const float*>(input), static_cast<float*>(output), count, function);
  };
  const Floats alpha = splat(map.unary.alpha);
  const Floats beta = splat(map.unary.beta);
  switch (map.unary.function) {
    case UnaryFn::kClamp:
      return apply([=](Floats x) THIMBLE_LAMBDA { return at_most(at_least(x, alpha), beta); });
    case UnaryFn::kAbs:
      return apply([](Floats x) THIMBLE_LAMBDA { return hn::Abs(x); });
    case UnaryFn::kNegate:
      return apply([](Floats x) THIMBLE_LAMBDA { return hn::Neg(x); });
    case UnaryFn::kSquare:
      return apply([](Floats x) THIMBLE_LAMBDA { return hn::Mul(x, x); });
    case UnaryFn::kSqrt:
      return apply([](Floats x) THIMBLE_LAMBDA { return square_root(x); });
    case UnaryFn::kRsqrt:
      return apply([](Floats x) THIMBLE_LAMBDA { return divide(splat(1), square_root(x)); });
    case UnaryFn::kReciprocal:
      return apply([](Floats x) THIMBLE_LAMBDA { return divide(splat(1), x); });
    case UnaryFn::kExp:
      return apply([](Floats x) THIMBLE_LAMBDA { return exp(x); });
    case UnaryFn::kLog:
      return apply([](Floats x) THIMBLE_LAMBDA { return log(x); });
    case UnaryFn::kLog1p:
      return apply([](Floats x) THIMBLE_LAMBDA { return log1p(x); });
    case UnaryFn::kSoftplus:
      return apply([](Floats x) THIMBLE_LAMBDA {
        return hn::Add(at_least(x, splat(0)), hn::Log1p(kFloats, small_exp(hn::Neg(hn::Abs(x)))));
      });
    case UnaryFn::kElu:
      return apply([=](Floats x) THIMBLE_LAMBDA {
        const Floats below = hn::Expm1(kFloats, hn::Max(hn::Min(x, splat(0)), splat(-80)));
        return hn::IfThenElse(hn::Lt(x, splat(0)), hn::Mul(below, alpha), x);
      });
    case UnaryFn::kFloor:
      return apply([](Floats x) THIMBLE_LAMBDA { return hn::Floor(x); });
    case UnaryFn::kCeil:
      return apply([](Floats x) THIMBLE_LAMBDA { return hn::Ceil(x); });
    case UnaryFn::kTanh:
      return apply([](Floats x) THIMBLE_LAMBDA { return tanh(x); });
    case UnaryFn::kSigmoid:
      return apply([](Floats x) THIMBLE_LAMBDA { return times_sigmoid(splat(1), x); });
    case UnaryFn::kLeakyRelu:
      return apply([=](Floats x) THIMBLE_LAMBDA { return prelu(x, alpha); });
    case UnaryFn::kHardSigmoid:
      return apply([=](Floats x)
                       THIMBLE_LAMBDA { return at_most(at_least(hn::MulAdd(x, alpha, beta), splat(0)), splat(1)); });
    case UnaryFn::kHardSwish:
      return apply([](Floats x) THIMBLE_LAMBDA { return hard_swish(x); });
    case UnaryFn::kSwish:
      return apply([](Floats x) THIMBLE_LAMBDA { return times_sigmoid(x, x); });
    case UnaryFn::kGelu:
      return apply([](Floats x) THIMBLE_LAMBDA { return gelu(x); });
    default:
      return apply([](Floats x) THIMBLE_LAMBDA {
        constexpr float kSlope = 1.5957691F;  // sqrt(8 / pi)
        return times_sigmoid(x, hn::Mul(x, hn::MulAdd(hn::Mul(x, x), splat(0.044715F * kSlope), splat(kSlope))));
      });
  }
}

void look_up(const ElementMap& map, const void* input, void* output, size_t count) {
  const auto* from = static_cast<const uint8_t*>(input);
  auto* to = static_cast<uint8_t*>(output);
  const uint8_t* table = map.table;
  size_t at = 0;
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  // The table is four vectors of pairs. An index picks its pair, and its lowest bit one of the two.
  constexpr hn::ScalableTag<uint16_t> kPairs;
  const auto quarter = [=](size_t index) { return load(kPairs, table + 64 * index); };
  const auto pairs = [q0 = quarter(0), q1 = quarter(1), q2 = quarter(2), q3 = quarter(3)](auto index) THIMBLE_LAMBDA {
    const __m512i half = hn::ShiftRight<1>(index).raw;
    return _mm512_mask_blend_epi16(_mm512_test_epi16_mask(index.raw, _mm512_set1_epi16(0x80)),
                                   _mm512_permutex2var_epi16(q0.raw, half, q1.raw),
                                   _mm512_permutex2var_epi16(q2.raw, half, q3.raw));
  };
  for_vectors<4 * kLanes>(count, [&](size_t first, auto lanes) THIMBLE_LAMBDA {
    const auto index = load(kBytes, from + first, lanes);
    const auto even = hn::BitCast(kPairs, index);
    const decltype(even) low = {pairs(even)};
    const decltype(even) high = {pairs(hn::ShiftRight<8>(even))};
    const auto firsts = hn::OddEven(hn::BitCast(kBytes, hn::ShiftLeft<8>(high)), hn::BitCast(kBytes, low));
    const auto seconds = hn::OddEven(hn::BitCast(kBytes, high), hn::BitCast(kBytes, hn::ShiftRight<8>(low)));
    store(kBytes, hn::IfThenElse(hn::TestBit(index, hn::Set(kBytes, 1)), seconds, firsts), to + first, lanes);
  });
  at = count;
#elif HWY_ARCH_ARM_A64
  // One instruction looks up 64 entries, and leaves the bytes whose index is past them.
  const uint8x16x4_t quarters[] = {vld1q_u8_x4(table), vld1q_u8_x4(table + 64), vld1q_u8_x4(table + 128),
                                   vld1q_u8_x4(table + 192)};
  for (; at + 16 <= count; at += 16) {
    uint8x16_t index = vld1q_u8(from + at);
    uint8x16_t found = vqtbl4q_u8(quarters[0], index);
    THIMBLE_UNROLL
    for (size_t part = 1; part < 4; ++part)
      found = vqtbx4q_u8(found, quarters[part], index = vsubq_u8(index, vdupq_n_u8(64)));
    vst1q_u8(to + at, found);
  }
#else
  // A shuffle looks up 16 entries, which beats a load for each byte only with wide vectors.
  if constexpr (kLanes >= 8) {
    for (; at + 4 * kLanes <= count; at += 4 * kLanes) {
      auto index = load(kBytes, from + at);
      auto found = hn::Zero(kBytes);
      THIMBLE_UNROLL
      for (size_t row = 0; row < 256; row += 16) {
        // An index outside this row gets its top bit set, and gives zero.
        found = hn::Or(found, hn::TableLookupBytesOr0(hn::LoadDup128(kBytes, table + row),
                                                      hn::SaturatedAdd(index, hn::Set(kBytes, 0x70))));
        index = hn::Sub(index, hn::Set(kBytes, 16));
      }
      store(kBytes, found, to + at);
    }
  }
#endif
  for (; at < count; ++at) to[at] = table[from[at]];
}

void flip_sign_bits(const ElementMap& /*map*/, const void* input, void* output, size_t count) {
  for_vectors<4 * kLanes>(count, [&](size_t at, auto lanes) THIMBLE_LAMBDA {
    store(kBytes, hn::Xor(load(kBytes, static_cast<const uint8_t*>(input) + at, lanes), hn::Set(kBytes, 0x80)),
          static_cast<uint8_t*>(output) + at, lanes);
  });
}

void quantize(const ElementMap& map, const void* input, void* output, size_t count) {
  const Clamper clamp(map.bounds);
  const Floats scale = splat(map.scale);
  for_vectors(count, [&](size_t at, auto lanes) THIMBLE_LAMBDA {
    const Floats x = load(kFloats, static_cast<const float*>(input) + at, lanes);
    store_low_bytes(clamp.requantize(hn::IfThenZeroElse(hn::IsNaN(x), divide(x, scale))),
                    static_cast<uint8_t*>(output) + at, lanes);
  });
}

void dequantize(const ElementMap& map, const void* input, void* output, size_t count) {
  const ByteReader reader(map.input_code);
  const Floats scale = splat(map.scale);
  for_vectors(count, [&](size_t at, auto lanes) THIMBLE_LAMBDA {
    store(kFloats, hn::Mul(reader.floats(static_cast<const uint8_t*>(input) + at, lanes), scale),
          static_cast<float*>(output) + at, lanes);
  });
}

}  // namespace thimble::cpu::THIMBLE_ISA
