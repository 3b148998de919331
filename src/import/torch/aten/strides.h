// Where a tensor's elements would lie in PyTorch's memory. That decides whether reshape and contiguous share them.
#pragma once

#include "graph/graph.h"

namespace thimble::torch {

// Nothing if the elements are in order, and empty if they are not and no more is known.
using Strides = std::optional<Dims>;

// A shape that may be open or unknown, and strides for it. An open dimension is given a stand-in size.
class MemoryLayout {
 public:
  MemoryLayout(const std::optional<Dims>& dims, const Strides& strides);

  // In the canonical form.
  Strides strides() const;
  // The axes from the outermost in memory to the innermost, if the elements leave no gaps.
  std::optional<Dims> dense_order() const;

  MemoryLayout permuted(const Dims& order) const;
  // With `size` elements, which may be kUnknownDim, `step` apart.
  MemoryLayout sliced(int axis, int64_t size, int64_t step) const;
  // Nothing if PyTorch would have to copy.
  std::optional<MemoryLayout> reshaped(const std::optional<Dims>& dims) const;
  // Whether `reshaped` knows enough of the dimensions to be believed.
  bool can_follow(const std::optional<Dims>& dims) const;

  // Like `reshaped`, and right for open dimensions too. Both axes count from the start.
  std::optional<MemoryLayout> flattened(int first, int last) const;

 private:
  Dims sizes_;
  Dims strides_;
  bool is_known_ = true;
};

// The strides of elements that are in order.
Dims packed_strides(const Dims& sizes);

}  // namespace thimble::torch
