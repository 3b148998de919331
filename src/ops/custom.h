// Operators whose shape function and kernels are the user's; runtime/custom_call.h calls them.
//
// Custom(inputs..., attributes..., names): each attribute is a constant, and the last input is constant strings: the
//   operator's name and then the attributes'. The node's words are the number of true inputs and then, for each output,
//   what the compiler has taken to hold at every run: its rank and dims, with -1 for what it has not.
// CustomDynamic: the same, where shapes depend on the inputs' values.
#pragma once

#include "ops/op.h"

namespace thimble {

inline bool is_custom(Op op) { return op == Op::kCustom || op == Op::kCustomDynamic; }

struct AssumedShape {
  bool allows(const Shape& shape) const {
    return !has_rank || std::equal(dims.begin(), dims.end(), shape.begin(), shape.end(),
                                   [](int64_t assumed, int64_t found) { return assumed < 0 || assumed == found; });
  }

  bool has_rank = false;
  Shape dims;
};

inline AssumedShape assumed_shape(std::span<const uint32_t> words, size_t output) {
  AssumedShape assumed;
  size_t next = 1;
  const auto take = [&] { return next < words.size() ? static_cast<int32_t>(words[next++]) : -1; };
  for (size_t index = 0; index <= output; ++index) {
    const int32_t rank = std::min(take(), kMaxRank);
    assumed = {rank >= 0, {}};
    for (int32_t axis = 0; axis < rank; ++axis) assumed.dims.push_back(take());
  }
  return assumed;
}

}  // namespace thimble
