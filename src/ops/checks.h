// What shape rules have in common.
#pragma once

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

// Bit i is set if the tensor lists axis i.
Status read_axes(const Tensor& tensor, int rank, uint32_t& axes);

}  // namespace thimble
