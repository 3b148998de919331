// Highway vectors of 32-bit lanes, for the instruction set that this file is being compiled for.
//
// All of it is in an unnamed namespace, so that the linker never hands one set's code to another.
#pragma once

#include <hwy/highway.h>

#include "backends/cpu/layer.h"

static_assert((HWY_STATIC_TARGET & (THIMBLE_HIGHWAY_TARGET)) != 0, "the flags do not give the intended target");

#define THIMBLE_INLINE [[gnu::always_inline]] inline
#define THIMBLE_LAMBDA __attribute__((always_inline))
// Keeps one index for many rows, where the compiler would give each row a pointer of its own to set up and advance.
#define THIMBLE_OPAQUE(index) __asm__("" : "+r"(index))
#if defined(__clang__)
#define THIMBLE_UNROLL _Pragma("unroll")
#define THIMBLE_KEEP_LOOP _Pragma("clang loop unroll(disable) vectorize(disable)")
#else
#define THIMBLE_UNROLL _Pragma("GCC unroll 32")
#define THIMBLE_KEEP_LOOP
#endif

namespace thimble::cpu::THIMBLE_ISA {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> kFloats;
constexpr hn::ScalableTag<int32_t> kInts;
constexpr hn::Rebind<uint8_t, hn::ScalableTag<int32_t>> kLaneBytes;  // one for each 32-bit lane
constexpr hn::ScalableTag<uint8_t> kBytes;
using Floats = hn::Vec<decltype(kFloats)>;
using Ints = hn::Vec<decltype(kInts)>;
constexpr int kLanes = static_cast<int>(hn::MaxLanes(kFloats));

// Whether part of a vector is loaded and stored as cheaply as all of it.
constexpr bool kHasMasks = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3;

// How much of a vector to move: all, or the lanes given as a size_t.
struct Whole {};

template <class Tag>
THIMBLE_INLINE auto load(Tag tag, const void* from, Whole /*lanes*/ = {}) {
  return hn::LoadU(tag, static_cast<const hn::TFromD<Tag>*>(from));
}
template <class Tag>
THIMBLE_INLINE auto load(Tag tag, const void* from, size_t lanes) {
  return hn::LoadN(tag, static_cast<const hn::TFromD<Tag>*>(from), lanes);
}
template <class Tag>
THIMBLE_INLINE void store(Tag tag, hn::Vec<Tag> vector, void* to, Whole /*lanes*/ = {}) {
  hn::StoreU(vector, tag, static_cast<hn::TFromD<Tag>*>(to));
}
template <class Tag>
THIMBLE_INLINE void store(Tag tag, hn::Vec<Tag> vector, void* to, size_t lanes) {
  hn::StoreN(vector, tag, static_cast<hn::TFromD<Tag>*>(to), lanes);
}

// Calls body(index, lanes) for each vector of `count` elements.
template <size_t kStep = kLanes, class Body>
THIMBLE_INLINE void for_vectors(size_t count, const Body& body) {
  size_t index = 0;
  THIMBLE_KEEP_LOOP
  for (; index + kStep <= count; index += kStep) body(index, Whole());
  if (index < count) body(index, count - index);
}

THIMBLE_INLINE Floats splat(float value) { return hn::Set(kFloats, value); }

// These give NaN if `x` is NaN.
THIMBLE_INLINE Floats at_least(Floats x, Floats low) {
#if HWY_ARCH_X86
  return hn::Max(low, x);
#elif HWY_TARGET & HWY_ALL_NEON
  return Floats(vmaxq_f32(x.raw, low.raw));
#else
  return hn::IfThenElse(hn::Lt(x, low), low, x);
#endif
}
THIMBLE_INLINE Floats at_most(Floats x, Floats high) {
#if HWY_ARCH_X86
  return hn::Min(high, x);
#elif HWY_TARGET & HWY_ALL_NEON
  return Floats(vminq_f32(x.raw, high.raw));
#else
  return hn::IfThenElse(hn::Gt(x, high), high, x);
#endif
}

// And these if either is.
THIMBLE_INLINE Floats maximum(Floats a, Floats b) { return hn::IfThenElse(hn::IsNaN(b), b, at_least(a, b)); }
THIMBLE_INLINE Floats minimum(Floats a, Floats b) { return hn::IfThenElse(hn::IsNaN(b), b, at_most(a, b)); }

// Correctly rounded, which 32-bit Arm's vectors cannot do.
THIMBLE_INLINE Floats divide(Floats a, Floats b) {
#if HWY_ARCH_ARM_V7
  float quotients[kLanes];
  float divisors[kLanes];
  store(kFloats, a, quotients);
  store(kFloats, b, divisors);
  for (int lane = 0; lane < kLanes; ++lane) quotients[lane] /= divisors[lane];
  return load(kFloats, quotients);
#else
  return hn::Div(a, b);
#endif
}

THIMBLE_INLINE Floats hard_swish(Floats x) {
  return hn::Mul(x, at_most(at_least(hn::MulAdd(x, splat(1.0F / 6), splat(0.5F)), splat(0)), splat(1)));
}

THIMBLE_INLINE Floats prelu(Floats x, Floats slope) {
  return hn::IfThenElse(hn::Lt(x, splat(0)), hn::Mul(x, slope), x);
}

// Adding this to a small float rounds it to a whole number, ties to even, and leaves that in the low bits.
constexpr float kRounder = 0x1.8p23F;

// Bounds, in registers.
struct Clamper {
  explicit Clamper(const Bounds& bounds)
      : low(splat(bounds.low)), high(splat(bounds.high)), zero_point(hn::Set(kInts, bounds.zero_point)) {}

  Floats operator()(Floats x) const { return at_most(at_least(x, low), high); }
  // The Requantizer's result, in each lane's low byte.
  Ints requantize(Floats steps) const {
    return hn::Add(hn::BitCast(kInts, hn::Add((*this)(steps), splat(kRounder))), zero_point);
  }

  Floats low;
  Floats high;
  Ints zero_point;
};

template <class Lanes>
THIMBLE_INLINE void store_low_bytes(Ints values, void* to, Lanes lanes) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  // Highway takes several shuffles for this.
  store(kLaneBytes, hn::Vec<decltype(kLaneBytes)>{_mm512_cvtepi32_epi8(values.raw)}, to, lanes);
#else
  store(kLaneBytes, hn::TruncateTo(kLaneBytes, hn::BitCast(hn::RebindToUnsigned<decltype(kInts)>(), values)), to,
        lanes);
#endif
}

// Reads 8-bit elements, less their zero point.
struct ByteReader {
  explicit ByteReader(const ByteCode& code) : flip(hn::Set(kLaneBytes, code.flip)), zero(hn::Set(kInts, code.zero)) {}

  template <class Lanes>
  Ints ints(const void* from, Lanes lanes) const {
    return hn::Sub(hn::PromoteTo(kInts, hn::Xor(load(kLaneBytes, from, lanes), flip)), zero);
  }
  template <class Lanes>
  Floats floats(const void* from, Lanes lanes) const {
    return hn::ConvertTo(kFloats, ints(from, lanes));
  }

  hn::Vec<decltype(kLaneBytes)> flip;
  Ints zero;
};

}  // namespace
}  // namespace thimble::cpu::THIMBLE_ISA
