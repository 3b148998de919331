// Reading a node's operands and small arguments, and what else this folder's lowerings share.
#pragma once

#include "import/common/complex.h"
#include "import/common/expression.h"
#include "import/common/shapes.h"
#include "import/tensorflow/lowering.h"

namespace thimble::tf {

using lower::Expr;

inline Expr operand(const Lowering& node, size_t input) { return {node.b, node.input(input)}; }

// An input that has to be one constant integer, such as an axis.
int constant_int(const Lowering& node, size_t input, const char* what);
// An attribute that has to fit an int32.
int32_t narrow(int64_t value, const char* what);
int32_t int_attribute(const Lowering& node, const char* name, std::optional<int64_t> fallback = {});
// An attribute that has to be one of these words: its place among them. The first is the default.
size_t choice(const Lowering& node, const char* name, std::initializer_list<std::string_view> words);

// A bool; the operands may be complex.
Expr are_equal(Builder& b, Value x, Value y);

// For a function that is linear, so that it can be applied to each part of a complex number.
template <class Function>
Value by_parts(Builder& b, Value x, const Function& function) {
  if (b.type(x) != DType::kComplex64) return function(x);
  const Value real = function(lower::real_part(b, x));
  return lower::make_complex(b, real, function(lower::imaginary_part(b, x)));
}

}  // namespace thimble::tf
