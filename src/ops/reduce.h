// Operators that combine elements along axes.
//
// Reduce(x, axes?): over all axes if `axes` is absent, and over none if it is empty. On bool, kMin is "all" and kMax
//   is "any". An 8-bit kMean follows Pool's rule for averages; a plain integer one truncates.
// Softmax(x): of beta * x along one axis.
// Scan(x, axis): each element combined with all those before it along the axis.
// SegmentReduce(x, ids, count): [count] + x.shape[ids.rank:]. The shape of `ids` starts x's, and they say which
//   segment each slice of x joins. A slice with a negative id joins none.
#pragma once

#include "ops/op.h"

namespace thimble {

enum class ReduceFn : int32_t { kSum, kMean, kProduct, kMin, kMax, kCount };

struct ReduceAttrs {
  ReduceFn function = ReduceFn::kSum;
  int32_t keep_dims = 0;
};

// Bit i is set if a Reduce node reduces axis i.
Status reduced_axes(const Node& node, uint32_t& axes);

struct SoftmaxAttrs {
  int32_t axis = -1;
  float beta = 1;
  int32_t logarithm = 0;
};

struct ScanAttrs {
  ReduceFn function = ReduceFn::kSum;
  int32_t exclusive = 0;  // leaves the element itself out
  int32_t reverse = 0;
};

struct SegmentReduceAttrs {
  ReduceFn function = ReduceFn::kSum;
  float empty = 0;  // what a segment with no slice gives; held to the finite range of the output's type
};

}  // namespace thimble
