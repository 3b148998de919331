// exp and its kin, over all floats.
#pragma once

#include <cmath>
#include <numbers>

#include "backends/cpu/kernels/vector.h"

// After highway.h, which sets it up.
#include <hwy/contrib/math/math-inl.h>

namespace thimble::cpu::THIMBLE_ISA {
namespace {

// Highway's is defined only for finite arguments up to a limit, where it has overflowed already.
THIMBLE_INLINE Floats exp(Floats x) {
  const Floats bounded = hn::Min(hn::Max(x, splat(-105)), splat(89));
  return hn::IfThenElse(hn::IsNaN(x), x, hn::Exp(kFloats, bounded));
}

// The coefficients go from the constant upwards.
template <class... Rest>
THIMBLE_INLINE Floats polynomial(Floats x, float first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return splat(first);
  } else {
    return hn::MulAdd(polynomial(x, rest...), x, splat(first));
  }
}

// 2^x for x up to 128, within 2 parts in 10^7, though infinite from 127.5 on. It takes half the work of exp.
THIMBLE_INLINE Floats power_of_two(Floats x) {
  constexpr float kBias = 127;
  const Floats bounded = at_least(x, splat(-kBias));
  const Floats exponent = hn::Add(bounded, splat(kRounder + kBias));
  const Floats rest = hn::Sub(bounded, hn::Sub(exponent, splat(kRounder + kBias)));
  return hn::Mul(polynomial(rest, 1, 0.693146978F, 0.24022242F, 0.0555073376F, 0.00967151798F, 0.00132647423F),
                 hn::BitCast(kFloats, hn::ShiftLeft<23>(hn::BitCast(kInts, exponent))));
}

// For x up to 0.
THIMBLE_INLINE Floats small_exp(Floats x) { return power_of_two(hn::Mul(x, splat(std::numbers::log2e_v<float>))); }

THIMBLE_INLINE Floats times_sigmoid(Floats factor, Floats x) {
  const Floats power = power_of_two(at_most(hn::Mul(x, splat(-std::numbers::log2e_v<float>)), splat(128)));
  return divide(factor, hn::Add(power, splat(1)));
}

// Highway's logarithms are defined only where the result is finite. `floor` is where it is -infinity.
THIMBLE_INLINE Floats finish_logarithm(Floats x, float floor, Floats logarithm) {
  const Floats outside = hn::IfThenElse(hn::Eq(x, splat(floor)), splat(-INFINITY), splat(NAN));
  return hn::IfThenElse(hn::Gt(x, splat(floor)), hn::IfThenElse(hn::IsInf(x), x, logarithm), outside);
}
THIMBLE_INLINE Floats log(Floats x) { return finish_logarithm(x, 0, hn::Log(kFloats, x)); }
THIMBLE_INLINE Floats log1p(Floats x) { return finish_logarithm(x, -1, hn::Log1p(kFloats, x)); }

THIMBLE_INLINE Floats tanh(Floats x) { return hn::IfThenElse(hn::IsNaN(x), x, hn::Tanh(kFloats, x)); }

// Within 2e-7: a ReLU, less |x| times the normal distribution's tail, whose logarithm is nearly a polynomial.
THIMBLE_INLINE Floats gelu(Floats x) {
  const Floats size = at_most(hn::Abs(x), splat(6));
  const Floats tail = power_of_two(polynomial(size, -0.999999547F, -1.15112885F, -0.459014052F, -0.0530703179F,
                                              0.00785379624F, -0.000699160234F, 2.50334308e-05F));
  return hn::NegMulAdd(size, tail, at_least(x, splat(0)));
}

}  // namespace
}  // namespace thimble::cpu::THIMBLE_ISA
