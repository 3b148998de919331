// What shape rules have in common.
#pragma once

#include "ops/elements.h"
#include "ops/op.h"

namespace thimble {

// `what` names the tensor in the message, such as "the input".
Status require_rank(const Tensor& tensor, int rank, const char* what);
// Plain integers: indices, sizes or axes.
Status require_indices(const Tensor& tensor, const char* what);
// Every input and output holds real numbers: no strings and no complex numbers.
Status require_real(const Node& node);
// The same type and quantization, as an operator that only moves data needs.
Status require_same_encoding(const Tensor& a, const Tensor& b);

// The bounds are numbers, and in order.
Status require_ordered(const Clamp& clamp);

// For enums in attributes, which end in kCount.
template <class Enum>
Status require_known(Enum value) {
  THIMBLE_REQUIRE(static_cast<uint32_t>(value) < static_cast<uint32_t>(Enum::kCount),
                  "attribute value {} is unknown to this version", static_cast<uint32_t>(value));
  return {};
}

// A negative axis counts from the end.
Status resolve_axis(int64_t axis, int rank, int& resolved);

// The elements of an integer tensor that has at most kMaxRank: a shape, axes or a permutation.
Status read_ints(const Tensor& tensor, const char* what, Shape& values);

// The one element of an integer tensor.
Status read_int(const Tensor& tensor, const char* what, int64_t& value);

// The axis that an integer tensor's one element names.
Status read_axis(const Tensor& tensor, int rank, int& axis);

// Element `at` of `indices`, as a place on an axis of this size. A negative index counts from the end.
Status read_index(const Tensor& indices, int64_t at, int64_t size, int64_t& index);

// Appends dimensions [first, last) of another shape.
void append_dims(Shape& to, const Shape& from, int first, int last);

// Bit i is set if the tensor lists axis i.
Status read_axes(const Tensor& tensor, int rank, uint32_t& axes);

}  // namespace thimble
