// Arithmetic on Values, written with operators.
#pragma once

#include "graph/builder.h"

namespace thimble::lower {

// A result is encoded like the left operand, and a number takes the encoding of the expression beside it.
class Expr {
 public:
  Expr(Builder& builder, Value value) : builder_(&builder), value_(value) {}
  operator Value() const { return value_; }

  // Another operand, on the same Builder.
  Expr with(Value value) const { return {*builder_, value}; }
  Expr with(double number) const { return with(builder_->scalar(number, builder_->encoding(value_))); }

  DType type() const { return builder_->type(value_); }
  Expr to(DType type) const { return with(builder_->cast(value_, type)); }
  Expr clamp(float low, float high) const { return with(builder_->clamp(value_, low, high)); }
  Expr apply(UnaryFn function) const { return with(builder_->unary(function, value_)); }
  Expr apply(BinaryFn function, auto other) const { return with(builder_->binary(function, value_, with(other))); }
  Expr apply(CompareFn function, auto other) const { return with(builder_->compare(function, value_, with(other))); }

  Expr operator-() const { return apply(UnaryFn::kNegate); }
  Expr operator!() const { return apply(UnaryFn::kNot); }
  Expr operator+(auto other) const { return apply(BinaryFn::kAdd, other); }
  Expr operator-(auto other) const { return apply(BinaryFn::kSubtract, other); }
  Expr operator*(auto other) const { return apply(BinaryFn::kMultiply, other); }
  Expr operator/(auto other) const { return apply(BinaryFn::kDivide, other); }
  // Has the sign of the divisor.
  Expr operator%(auto other) const { return apply(BinaryFn::kFloorMod, other); }
  Expr operator&(auto other) const { return apply(BinaryFn::kAnd, other); }
  Expr operator|(auto other) const { return apply(BinaryFn::kOr, other); }
  Expr operator<(auto other) const { return apply(CompareFn::kLess, other); }
  Expr operator<=(auto other) const { return apply(CompareFn::kLessEqual, other); }
  Expr operator>(auto other) const { return apply(CompareFn::kGreater, other); }
  Expr operator>=(auto other) const { return apply(CompareFn::kGreaterEqual, other); }
  Expr equals(auto other) const { return apply(CompareFn::kEqual, other); }
  Expr min(auto other) const { return apply(BinaryFn::kMinimum, other); }
  Expr max(auto other) const { return apply(BinaryFn::kMaximum, other); }

  // This where the condition holds, and `other` elsewhere.
  Expr where(Value condition, auto other) const { return with(builder_->select(condition, value_, with(other))); }
  // The other way round.
  Expr unless(Value condition, auto other) const { return with(builder_->select(condition, with(other), value_)); }

  Expr reduce(ReduceFn function, const Dims& axes, bool keep_dims = false) const {
    return with(builder_->reduce(function, value_, builder_->ints(axes), keep_dims));
  }
  Expr reduce_all(ReduceFn function) const { return with(builder_->reduce(function, value_, Value::kAbsent, false)); }

  // One dimension, as an int32 scalar.
  Expr size(int axis) const { return with(builder_->dim(value_, axis)).reshape({}); }
  // Drops the axis.
  Expr at(int32_t index, int axis = 0) const {
    return with(builder_->gather(value_, builder_->scalar(index, DType::kInt32), axis));
  }
  Expr reshape(const Dims& dims) const { return with(builder_->reshape(value_, dims)); }
  Expr flat() const { return reshape({-1}); }
  Expr unsqueeze(const Dims& axes) const { return with(builder_->unsqueeze(value_, axes)); }
  // With a last axis of size 1.
  Expr column() const { return unsqueeze({-1}); }

 private:
  Builder* builder_;
  Value value_;
};

}  // namespace thimble::lower
