// Lookup tables as two tensors. Keys are strings or integers.
#pragma once

#include "graph/builder.h"

namespace thimble::lower {

// Distinct keys [N] in order, and their values [N, ...].
struct Table {
  Value keys;
  Value values;
};

// From keys [N] in any order; of equal keys the last wins. Constants give constants.
Table make_table(Builder& b, Value keys, Value values);

// The values for keys of any shape. Where there is none it gives `fallback`, which broadcasts to the result.
Value look_up(Builder& b, const Table& table, Value keys, Value fallback);

// Whether each of these is in a vector that is in order.
Value is_among(Builder& b, Value sorted, Value keys);

// The int32 places of a vector's elements, least first, with equal ones in their own order.
Value sorting_order(Builder& b, Value vector);

}  // namespace thimble::lower
