// The order of elements.
#pragma once

#include "ops/tensor.h"

namespace thimble {

enum class Order : uint8_t { kLess, kEqual, kGreater, kUnordered };

// The tensors are both strings, which compare by their bytes, or both is_real. NaN is unordered.
Order compare_elements(const Tensor& a, int64_t a_index, const Tensor& b, int64_t b_index);

}  // namespace thimble
