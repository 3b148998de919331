// Orders of axes, as Transpose takes them.
#pragma once

#include "graph/graph.h"

namespace thimble {

// first, first + 1, ... up to but not including last.
Dims iota(int64_t first, int64_t last);
// The permutation that undoes one.
Dims inverse_order(const Dims& order);
// Whether the elements of a tensor stay in their order, since only axes of size 1 move.
bool keeps_element_order(const Dims& dims, Dims order);

}  // namespace thimble
