// The parts that a large variable is saved or used in.
#pragma once

#include "graph/builder.h"

namespace thimble::tf {

// The start and length on each axis; a length of -1 is the whole axis.
using Extents = std::vector<std::pair<int64_t, int64_t>>;

struct Slice {
  Extents extents;
  Value value;  // a constant
};

// From a shape and extents as in "10 4 0,5:-".
Extents parse_extents(std::string_view text);
Value cut_slice(Builder& b, Value whole, const Extents& extents);
// The constant that these make up; there is at least one.
Value join_slices(Builder& b, const std::vector<Slice>& slices, const Dims& dims);

}  // namespace thimble::tf
