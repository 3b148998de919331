// Operators that find elements by their order. They take real numbers and, NonZero aside, strings. Indices and counts
// come out in the output's integer type.
//
// ArgReduce(x, axis): the index of the greatest or least element along the axis. NaN wins only if all are NaN.
// TopK(x, k): (values, indices) of the k greatest or least along the axis, best first and with ties in their order.
//   NaN is the greatest. With k as the axis's size it is a stable sort.
// SearchSorted(sorted [..., N], values [..., M]): for each value, how many of its row of `sorted` are less. A `sorted`
//   with one axis serves values of any shape.
// NonZero(x): [count, rank], the coordinates of the elements that are not zero, in order.
// Unique(x): (slices, indices, counts): the distinct slices along axis 0 in the order that they first appear, which of
//   them each slice of x is, and how often each appears. NaN differs from itself.
#pragma once

#include <cstdint>

namespace thimble {

struct ArgReduceAttrs {
  int32_t least = 0;
  int32_t keep_dims = 0;
  int32_t last = 0;  // the last of equal elements wins, rather than the first
};

struct TopKAttrs {
  int32_t axis = -1;
  int32_t least = 0;
};

struct SearchSortedAttrs {
  int32_t right = 0;  // counts equal elements too
};

}  // namespace thimble
