// Tells when two dimensions are equal at every run, even if neither is known.
#pragma once

#include "optimize/rewriter.h"

namespace thimble {

// A number, or else the earliest tensor and axis that the dimension is a copy of, through transposes and reshapes.
struct Size {
  bool operator==(const Size& other) const = default;

  int64_t number = kUnknownDim;
  Value tensor = Value::kAbsent;
  int axis = 0;
};

// Both need the rank.
std::vector<Size> sizes_of(const Rewriter& rewriter, Value value);
// For the node that is being rewritten, which is not yet its output's producer.
std::vector<Size> output_sizes(const Rewriter& rewriter, const GraphNode& reshape);

}  // namespace thimble
