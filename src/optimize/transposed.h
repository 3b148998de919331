// Values that are a transposition of another, for the passes that move or remove transposes.
#pragma once

#include "optimize/rewriter.h"

namespace thimble {

struct Transposed {
  // Both give nothing unless the permutation is constant and the tensor has at most one scale.
  static std::optional<Transposed> of(const Rewriter& rewriter, const GraphNode& node);
  static std::optional<Transposed> of(const Rewriter& rewriter, Value value);

  int rank() const { return static_cast<int>(permutation.size()); }
  // The source's axes behind these, which may count from the end. Nothing if one is out of range.
  std::optional<Dims> source_axes(const std::optional<Dims>& axes) const;
  // Whether the elements stay in their order, since only axes of size 1 move.
  bool is_free(const Rewriter& rewriter) const;

  Value source;
  Dims permutation;
};

// Takes [N, C, ...] to [N, ..., C].
Dims channels_last_permutation(int rank);
// Swaps an axis, counted from the end, with the next.
Dims swapping_permutation(int rank, int axis);

// A transposition that is merged with any before it, and left out if it then does nothing.
Value permuted(Rewriter& rewriter, Value x, const Dims& permutation);

}  // namespace thimble
