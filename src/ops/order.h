// The order of elements.
#pragma once

#include <span>

#include "base/function_ref.h"
#include "ops/tensor.h"

namespace thimble {

enum class Order : uint8_t { kLess, kEqual, kGreater, kUnordered };

// The tensors are both strings, which compare by their bytes, or both is_real. NaN is unordered.
Order compare_elements(const Tensor& a, int64_t a_index, const Tensor& b, int64_t b_index);

// Likewise within one tensor, but NaN equals NaN and is greater than any number.
Order rank_elements(const Tensor& tensor, int64_t a_index, int64_t b_index);

// Hands out the numbers from 0 to a count in a chosen order, with ties going to the lower number. Taking k of n costs
// O(n + k log n).
class Ranking {
 public:
  // `compare` must outlive this.
  Ranking(std::span<int32_t> storage, FunctionRef<Order(int32_t, int32_t)> compare);

  bool empty() const { return size_ == 0; }
  // The least that is left.
  int32_t take();
  // Returns one that was taken, whose place in the order may have changed.
  void put_back(int32_t item);

 private:
  struct Follows {
    bool operator()(int32_t a, int32_t b) const;
    FunctionRef<Order(int32_t, int32_t)> compare;
  };

  int32_t* heap_;
  size_t size_;
  Follows follows_;
};

}  // namespace thimble
