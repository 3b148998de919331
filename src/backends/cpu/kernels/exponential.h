// exp and its kin, over all floats.
#pragma once

#include <cmath>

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

THIMBLE_INLINE Floats sigmoid(Floats x) {
  const Floats small = exp(hn::Neg(hn::Abs(x)));
  return hn::Div(hn::IfThenElse(hn::Lt(x, splat(0)), small, splat(1)), hn::Add(small, splat(1)));
}

THIMBLE_INLINE Floats tanh(Floats x) { return hn::IfThenElse(hn::IsNaN(x), x, hn::Tanh(kFloats, x)); }

}  // namespace
}  // namespace thimble::cpu::THIMBLE_ISA
