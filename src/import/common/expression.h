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

  Expr apply(UnaryFn function) const { return with(builder_->unary(function, value_)); }
  Expr apply(BinaryFn function, auto other) const { return with(builder_->binary(function, value_, with(other))); }
  Expr apply(CompareFn function, auto other) const { return with(builder_->compare(function, value_, with(other))); }

  Expr operator-() const { return apply(UnaryFn::kNegate); }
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
  // With a last axis of size 1.
  Expr column() const { return with(builder_->unsqueeze(value_, {-1})); }

 private:
  Builder* builder_;
  Value value_;
};

}  // namespace thimble::lower
