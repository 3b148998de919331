// Operators that combine elements along axes.
//
// Reduce(x, axes?): over all axes if `axes` is absent, and over none if it is empty. On bool, kMin is "all" and kMax
//   is "any". An 8-bit kMean follows Pool's rule for averages; a plain integer one truncates.
// Softmax(x): of beta * x along one axis.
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

}  // namespace thimble
