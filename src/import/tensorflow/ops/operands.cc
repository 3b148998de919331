// Reads a node's small arguments.
#include "import/tensorflow/ops/operands.h"

namespace thimble::tf {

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

Expr are_equal(Builder& b, Value x, Value y) {
  if (b.type(x) != DType::kComplex64) return Expr(b, x).equals(y);
  return are_equal(b, lower::real_part(b, x), lower::real_part(b, y)) &
         are_equal(b, lower::imaginary_part(b, x), lower::imaginary_part(b, y));
}

}  // namespace thimble::tf
