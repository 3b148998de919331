#include "import/common/complex.h"

#include <cfloat>

#include "import/common/arranging.h"
#include "import/common/expression.h"
#include "import/common/shapes.h"

namespace thimble::lower {
namespace {

bool is_complex(const Builder& b, Value x) { return b.type(x) == DType::kComplex64; }

Value part(Builder& b, Value x, int index) {
  return b.gather(b.emit(Op::kBitcast, {}, {x}, DType::kFloat32), index_scalar(b, index), -1);
}

struct Parts {
  Parts(Builder& b, Value x)
      : real(b, b.cast(real_part(b, x), DType::kFloat32)), imag(b, b.cast(imaginary_part(b, x), DType::kFloat32)) {}

  Expr real;
  Expr imag;
};

Value from_polar(Builder& b, Expr radius, Expr turn) {
  return make_complex(b, radius * turn.apply(UnaryFn::kCos), radius * turn.apply(UnaryFn::kSin));
}

// Squares of float32 neither overflow nor vanish in float64.
Expr widened(Builder& b, Value x) { return {b, b.cast(x, DType::kFloat64)}; }

Value divide(Builder& b, const Parts& top, const Parts& bottom) {
  const Expr real = widened(b, bottom.real);
  const Expr imag = widened(b, bottom.imag);
  const Expr norm = real * real + imag * imag;
  return make_complex(b, (real * top.real + imag * top.imag) / norm, (real * top.imag - imag * top.real) / norm);
}

Value transform_axis(Builder& b, FftKind kind, Value x, int axis, Value length) {
  const DType type = kind == FftKind::kRealInverse ? DType::kFloat32 : DType::kComplex64;
  if (axis == -1) return b.emit(Op::kFft, FftAttrs{kind}, {x, length}, type);
  return move_axis(b, transform_axis(b, kind, move_axis(b, x, axis, -1), -1, length), -1, axis);
}

}  // namespace

Value make_complex(Builder& b, Value real, Value imaginary) {
  const auto as_column = [&](Value x) { return Expr(b, b.cast(x, DType::kFloat32)).column(); };
  const Value pairs = as_column(real).where(b.cast(b.ints({1, 0}), DType::kBool), as_column(imaginary));
  return b.emit(Op::kBitcast, {}, {pairs}, DType::kComplex64);
}

Value real_part(Builder& b, Value x) { return is_complex(b, x) ? part(b, x, 0) : x; }

Value imaginary_part(Builder& b, Value x) { return is_complex(b, x) ? part(b, x, 1) : zeros_like(b, x); }

Value magnitude(Builder& b, Value x) {
  if (!is_complex(b, x)) return b.unary(UnaryFn::kAbs, x);
  // Relative to the larger part, so that no square overflows or vanishes.
  const Expr real = Expr(b, part(b, x, 0)).apply(UnaryFn::kAbs);
  const Expr imaginary = Expr(b, part(b, x, 1)).apply(UnaryFn::kAbs);
  const Expr larger = real.max(imaginary);
  const Expr ratio = real.min(imaginary).clamp(0, FLT_MAX) / larger.clamp(FLT_MIN, INFINITY);
  return larger * (ratio.apply(UnaryFn::kSquare) + 1).apply(UnaryFn::kSqrt);
}

Value angle(Builder& b, Value x) { return b.binary(BinaryFn::kAtan2, imaginary_part(b, x), real_part(b, x)); }

Value conjugate(Builder& b, Value x) {
  return is_complex(b, x) ? make_complex(b, part(b, x, 0), -Expr(b, part(b, x, 1))) : x;
}

Value unary(Builder& b, UnaryFn function, Value x) {
  if (!is_complex(b, x)) return b.unary(function, x);
  const Parts z(b, x);
  switch (function) {
    case UnaryFn::kNegate:
      return make_complex(b, -z.real, -z.imag);
    case UnaryFn::kSquare:
      return binary(b, BinaryFn::kMultiply, x, x);
    case UnaryFn::kReciprocal:
      return divide(b, {b, b.scalar(1)}, z);
    case UnaryFn::kSign: {
      const Expr size(b, magnitude(b, x));
      const Expr divisor = size.with(1).where(size.equals(0), size);
      return make_complex(b, z.real / divisor, z.imag / divisor);
    }
    case UnaryFn::kExp:
      return from_polar(b, z.real.apply(UnaryFn::kExp), z.imag);
    case UnaryFn::kLog:
      return make_complex(b, b.unary(UnaryFn::kLog, magnitude(b, x)), angle(b, x));
    case UnaryFn::kSqrt:
      return from_polar(b, Expr(b, magnitude(b, x)).apply(UnaryFn::kSqrt), Expr(b, angle(b, x)) / 2);
    default:
      throw Error(unsupported("this function is not supported on complex numbers"));
  }
}

Value binary(Builder& b, BinaryFn function, Value left, Value right) {
  if (!is_complex(b, left) && !is_complex(b, right)) return b.binary(function, left, right);
  const Parts x(b, left);
  const Parts y(b, right);
  switch (function) {
    case BinaryFn::kAdd:
    case BinaryFn::kSubtract:
      return make_complex(b, x.real.apply(function, y.real), x.imag.apply(function, y.imag));
    case BinaryFn::kMultiply:
      return make_complex(b, x.real * y.real - x.imag * y.imag, x.real * y.imag + x.imag * y.real);
    case BinaryFn::kDivide:
      return divide(b, x, y);
    default:
      throw Error(unsupported("this function is not supported on complex numbers"));
  }
}

Value cast(Builder& b, Value x, const Encoding& to) {
  if (to.type != DType::kComplex64) return b.cast(real_part(b, x), to);
  return is_complex(b, x) ? x : make_complex(b, x, b.scalar(0));
}

Value fft(Builder& b, FftKind kind, Value x, int axes, Value lengths) {
  const auto length = [&](int axis) {
    return lengths == Value::kAbsent ? lengths : b.gather(index_vector(b, lengths), b.ints({axis}));
  };
  const bool is_forward = kind == FftKind::kForward || kind == FftKind::kRealForward;
  if (is_forward) x = transform_axis(b, kind, x, -1, length(-1));
  for (int axis = -axes; axis < -1; ++axis) {
    x = transform_axis(b, is_forward ? FftKind::kForward : FftKind::kInverse, x, axis, length(axis));
  }
  return is_forward ? x : transform_axis(b, kind, x, -1, length(-1));
}

}  // namespace thimble::lower
