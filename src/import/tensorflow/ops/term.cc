// Term, and reading a node's small arguments.
#include "import/tensorflow/ops/term.h"

namespace thimble::tf {

Term Term::like(double number) const {
  return type() == DType::kComplex64 ? like(b_->scalar(number)).to(type()) : like(b_->scalar(number, type()));
}

Term Term::to(DType type) const { return like(lower::cast(*b_, value_, type)); }

Term Term::apply(UnaryFn function) const { return like(lower::unary(*b_, function, value_)); }

Term Term::reduce(ReduceFn function, const Dims& axes, bool keep_dims) const {
  return like(b_->reduce(function, value_, b_->ints(axes), keep_dims));
}

Term Term::at(int64_t index, int axis) const { return like(b_->gather(value_, lower::index_scalar(*b_, index), axis)); }

Term Term::binary(BinaryFn function, Value other) const { return like(lower::binary(*b_, function, value_, other)); }

Term Term::compare(CompareFn function, Value other) const {
  if (type() != DType::kComplex64 || function > CompareFn::kNotEqual) return like(b_->compare(function, value_, other));
  const Term real = like(lower::real_part(*b_, value_)).equals(lower::real_part(*b_, other));
  const Term same = real & like(lower::imaginary_part(*b_, value_)).equals(lower::imaginary_part(*b_, other));
  return function == CompareFn::kEqual ? same : !same;
}

int32_t narrow(int64_t value, const char* what) {
  expect(value >= INT32_MIN && value <= INT32_MAX, "{} is out of range: {}", what, value);
  return static_cast<int32_t>(value);
}

int constant_int(const Lowering& node, size_t input, const char* what) {
  const Dims values = lower::constant_ints(node.b, node.input(input), what);
  expect(values.size() == 1, "{} must be one number", what);
  return narrow(values[0], what);
}

int32_t int_attribute(const Lowering& node, const char* name, std::optional<int64_t> fallback) {
  return narrow(node.integer(name, fallback), name);
}

size_t choice(const Lowering& node, const char* name, std::initializer_list<std::string_view> words) {
  const std::string word = node.text(name, *words.begin());
  const auto* found = std::find(words.begin(), words.end(), word);
  if (found == words.end()) node.refuse(name + (" " + word));
  return static_cast<size_t>(found - words.begin());
}

Term places(Builder& b, Value x, int axis) { return {b, lower::count_up(b, Term(b, x).size(axis))}; }

Term true_places(Builder& b, Value mask) {
  return {b, b.squeeze(b.emit(Op::kNonZero, {}, {mask}, DType::kInt32), {1})};
}

}  // namespace thimble::tf
