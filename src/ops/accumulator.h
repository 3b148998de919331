// A running sum, mean, product, minimum or maximum of elements of any real type.
#pragma once

#include "ops/elements.h"
#include "ops/reduce.h"

namespace thimble {

// Works on exact integers unless a tensor is_fractional. An 8-bit mean follows the rule of pool.h. NaN spreads.
class Accumulator {
 public:
  Accumulator(ReduceFn function, const Tensor& input, const Tensor& output, const Clamp& clamp = {});

  // Starts over, from the function's identity.
  void reset();
  void add(int64_t input_index) { add(input_, input_index); }
  // From another tensor with the input's encoding.
  void add(const Tensor& tensor, int64_t index);
  // A mean divides by `count`.
  void store(int64_t output_index, int64_t count = 1) const;

 private:
  ReduceFn function_;
  const Tensor& input_;
  const Tensor& output_;
  Clamp clamp_;
  bool is_quantized_mean_;
  bool is_exact_;
  double real_ = 0;
  int64_t integer_ = 0;
};

}  // namespace thimble
