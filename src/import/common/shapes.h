// Shape arithmetic for lowerings.
//
// All in this folder add nodes through a Builder and work on shapes that are known only at run time. An argument that
// is a Value may be computed, and an integer one may have any integer type. "Needs the rank" means at compile time.
#pragma once

#include "graph/builder.h"

namespace thimble::lower {

// A negative axis counts from the end. Needs the rank.
int positive_axis(const Builder& b, Value x, int axis);
// x with a known rank, which it must have.
Value with_rank(Builder& b, Value x, int rank);
// The elements of a value that has to be a constant. `what` names it in the error.
Dims constant_ints(const Builder& b, Value value, const char* what);

// Any integer tensor as an int32 vector, with values beyond int32 saturated.
Value index_vector(Builder& b, Value value);
// An int32 scalar.
Value index_scalar(Builder& b, int64_t value);
// Dimensions [first, last) as an int32 vector; either may count from the end.
Value dims_of(Builder& b, Value x, int64_t first, int64_t last = Builder::kEnd);
// The product of a vector, as a vector of one element.
Value product_of(Builder& b, Value vector);
// Scalars.
Value rank_of(Builder& b, Value x, DType type = DType::kInt32);
Value element_count(Builder& b, Value x, DType type = DType::kInt32);
// The int32 vector 0, 1, ... count - 1.
Value count_up(Builder& b, Value count);
// A vector of this length: the given one, with 1s added at its start or its end.
Value extend_with_ones(Builder& b, Value vector, Value length, bool at_start);
// The broadcast of two shapes.
Value broadcast_args(Builder& b, Value first, Value second);

// A scalar of any type: 0, the zero point, false or "".
Value zero(Builder& b, const Encoding& encoding);
Value zeros_like(Builder& b, Value x);
// A scalar with x's encoding.
inline Value scalar_like(Builder& b, Value x, double value) { return b.scalar(value, b.encoding(x)); }

}  // namespace thimble::lower
