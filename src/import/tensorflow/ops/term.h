// Lets a lowering be written as a formula.
#pragma once

#include "import/common/complex.h"
#include "import/common/shapes.h"
#include "import/tensorflow/lowering.h"

namespace thimble::tf {

// A Value with its Builder. Each operator adds a node, and a number beside a Term takes that Term's type.
class Term {
 public:
  Term(Builder& builder, Value value) : b_(&builder), value_(value) {}
  // NOLINTNEXTLINE(google-explicit-constructor)
  operator Value() const { return value_; }

  DType type() const { return b_->type(value_); }
  Term like(double number) const;
  Term like(Value other) const { return {*b_, other}; }

  Term to(DType type) const;
  Term apply(UnaryFn function) const;
  Term clamp(float low, float high) const { return like(b_->clamp(value_, low, high)); }
  Term reduce(ReduceFn function, const Dims& axes, bool keep_dims = false) const;
  Term reduce_all(ReduceFn function) const { return like(b_->reduce(function, value_, Value::kAbsent, false)); }
  Term unsqueeze(const Dims& axes) const { return like(b_->unsqueeze(value_, axes)); }
  Term reshape(const Dims& dims) const { return like(b_->reshape(value_, dims)); }
  Term flat() const { return reshape({-1}); }
  // Drops the axis.
  Term at(int64_t index, int axis = 0) const;
  // An int32 scalar.
  Term size(int axis) const { return like(b_->dim(value_, axis)).reshape({}); }

  Term operator-() const { return apply(UnaryFn::kNegate); }
  Term operator!() const { return apply(UnaryFn::kNot); }
  Term operator+(auto other) const { return binary(BinaryFn::kAdd, like(other)); }
  Term operator-(auto other) const { return binary(BinaryFn::kSubtract, like(other)); }
  Term operator*(auto other) const { return binary(BinaryFn::kMultiply, like(other)); }
  Term operator/(auto other) const { return binary(BinaryFn::kDivide, like(other)); }
  Term operator&(auto other) const { return binary(BinaryFn::kAnd, like(other)); }
  Term operator|(auto other) const { return binary(BinaryFn::kOr, like(other)); }
  Term min(auto other) const { return binary(BinaryFn::kMinimum, like(other)); }
  Term max(auto other) const { return binary(BinaryFn::kMaximum, like(other)); }
  Term floor_mod(auto other) const { return binary(BinaryFn::kFloorMod, like(other)); }

  Term equals(auto other) const { return compare(CompareFn::kEqual, like(other)); }
  Term operator<(auto other) const { return compare(CompareFn::kLess, like(other)); }
  Term operator<=(auto other) const { return compare(CompareFn::kLessEqual, like(other)); }
  Term operator>(auto other) const { return compare(CompareFn::kGreater, like(other)); }
  Term operator>=(auto other) const { return compare(CompareFn::kGreaterEqual, like(other)); }
  // This, but `other` where the condition holds.
  Term unless(Value condition, auto other) const { return like(b_->select(condition, like(other), value_)); }

  Term binary(BinaryFn function, Value other) const;
  // Complex numbers are only equal or not.
  Term compare(CompareFn function, Value other) const;

 private:
  Builder* b_;
  Value value_;
};

inline Term term(const Lowering& node, size_t input) { return {node.b, node.input(input)}; }

// An input that has to be one constant integer, such as an axis.
int constant_int(const Lowering& node, size_t input, const char* what);
// An attribute that has to fit an int32.
int32_t narrow(int64_t value, const char* what);
int32_t int_attribute(const Lowering& node, const char* name, std::optional<int64_t> fallback = {});
// An attribute that has to be one of these words: its place among them. The first is the default.
size_t choice(const Lowering& node, const char* name, std::initializer_list<std::string_view> words);

// The int32 vector 0, 1, ... for the places along an axis.
Term places(Builder& b, Value x, int axis);
// The int32 places in a bool vector that hold true.
Term true_places(Builder& b, Value mask);

// For a function that is linear, so that it can be applied to each part of a complex number.
template <class Function>
Value by_parts(Builder& b, Value x, const Function& function) {
  if (b.type(x) != DType::kComplex64) return function(x);
  const Value real = function(lower::real_part(b, x));
  return lower::make_complex(b, real, function(lower::imaginary_part(b, x)));
}

}  // namespace thimble::tf
