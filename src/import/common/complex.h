// Lowerings on complex64, which other than Fft go by pairs of float32.
#pragma once

#include "graph/builder.h"
#include "ops/fft.h"

namespace thimble::lower {

Value make_complex(Builder& b, Value real, Value imaginary);
// These four and conjugate take real numbers too.
Value real_part(Builder& b, Value x);
Value imaginary_part(Builder& b, Value x);
Value magnitude(Builder& b, Value x);
Value angle(Builder& b, Value x);
Value conjugate(Builder& b, Value x);

// Like the Builder's own, for any type. On complex numbers they have negate, square, reciprocal, sign, exp, log and
// sqrt; add, subtract, multiply and divide; and a cast to a real type drops the imaginary part.
Value unary(Builder& b, UnaryFn function, Value x);
Value binary(Builder& b, BinaryFn function, Value left, Value right);
Value cast(Builder& b, Value x, const Encoding& to);

// The transform over the last `axes` axes, of which only the last is real in the real kinds. `lengths` has one entry
// for each, or is absent. More than one axis needs the rank.
Value fft(Builder& b, FftKind kind, Value x, int axes, Value lengths = Value::kAbsent);

}  // namespace thimble::lower
