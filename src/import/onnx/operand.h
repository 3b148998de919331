// What a name in an ONNX graph stands for: a tensor or a sequence, which may be optional.
#pragma once

#include "import/common/expression.h"
#include "import/common/subgraph.h"
#include "import/onnx/types.h"

namespace thimble::onnx {

using lower::Expr;
using lower::Subgraph;

inline constexpr Value kAbsent = Value::kAbsent;

struct Operand {
  Operand(Value tensor = kAbsent) : value(tensor) {}
  Operand(Expr tensor) : value(tensor) {}

  // An input or output that a node leaves out.
  bool is_left_out() const { return value == kAbsent && !items && !is_refused; }

  // A tensor, or a sequence as a list of ops/list.h. An optional value that is not there has a stand-in.
  Value value;
  // The file's type, where `value` has the one that it is computed_as. A mapping may leave it to the Scope.
  std::optional<DType> element = {};
  // If `value` is a dequantized constant, what it was before.
  Value quantized = kAbsent;

  bool is_sequence = false;
  // A sequence whose length is known has these in place of `value`, and so costs nothing at run time.
  std::optional<Values> items = {};
  std::optional<Dims> item_dims = {};

  // For an optional value, a bool scalar.
  Value presence = kAbsent;
  // It comes from something that is not supported, and has no value.
  bool is_refused = false;
};
using Operands = std::vector<Operand>;

inline Operands tensors(const Values& values) { return {values.begin(), values.end()}; }

// A tensor in the type that it is computed_as, which remembers its own.
Operand typed(Builder& b, Value tensor);
// The same, once it has been cast.
inline Operand typed(Builder& b, Value tensor, DType type) { return typed(b, b.cast(tensor, type)); }

// Throws unless the operand is a plain tensor.
Value tensor_of(const Operand& operand);
Type type_of(const Builder& b, const Operand& operand);

// A sequence of these items, or of the items in a list.
Operand sequence_of(const Builder& b, DType element, Values items);
Operand sequence_in(Value list, DType element, std::optional<Dims> item_dims);
// Throws unless the operand is a sequence.
Value list_of(Builder& b, const Operand& sequence);
// An int32 scalar.
Value length_of(Builder& b, const Operand& sequence);
// The index is a scalar, and not negative.
Operand item_of(Builder& b, const Operand& sequence, Value index);
// Along a new first axis.
Operand stacked(Builder& b, const Operand& sequence);

// An operand crosses into or out of a subgraph as its value and then, if its type is optional, its presence.
void append_parts(Builder& b, const Operand& operand, const Type& type, Values& parts);
// Takes them off the front, and records what the type says of their shapes.
Operand take_parts(Builder& b, const Type& type, std::span<const Value>& parts);
// A new input of a graph.
Operand parameter(Builder& b, const Type& type);
// Some value of this type, for where none will be read.
Operand stand_in(Builder& b, const Type& type);
Operand capture(Subgraph& inner, Operand outer);

}  // namespace thimble::onnx
