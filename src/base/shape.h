// A tensor's dimensions.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <span>

namespace thimble {

inline constexpr int kMaxRank = 8;
// No tensor has more elements, even with its empty dimensions taken as 1, so any product of dimensions fits an int.
inline constexpr int64_t kMaxElements = INT32_MAX;

class Shape {
 public:
  constexpr Shape() = default;
  constexpr Shape(std::initializer_list<int64_t> dims) : Shape(std::span<const int64_t>(dims.begin(), dims.size())) {}
  constexpr explicit Shape(std::span<const int64_t> dims) {
    for (const int64_t dim : dims) push_back(dim);
  }

  constexpr int rank() const { return rank_; }
  constexpr int64_t operator[](int axis) const { return dims_[axis]; }
  constexpr int64_t& operator[](int axis) { return dims_[axis]; }
  constexpr int64_t back() const { return dims_[rank_ - 1]; }
  constexpr const int64_t* begin() const { return dims_; }
  constexpr const int64_t* end() const { return dims_ + rank_; }

  // Going past kMaxRank is harmless, and makes the shape invalid.
  constexpr void push_back(int64_t dim) {
    if (rank_ < kMaxRank) {
      dims_[rank_++] = dim;
    } else {
      too_deep_ = true;
    }
  }

  // The product of dimensions [first, last).
  constexpr int64_t product(int first, int last) const {
    int64_t count = 1;
    for (int axis = first; axis < last; ++axis) count *= dims_[axis];
    return count;
  }
  constexpr int64_t elements() const { return product(0, rank_); }

  // Within kMaxRank and kMaxElements, with no negative dimension.
  constexpr bool is_valid() const {
    int64_t count = 1;
    for (const int64_t dim : *this) {
      if (dim < 0 || dim > kMaxElements) return false;
      count *= std::max<int64_t>(dim, 1);
      if (count > kMaxElements) return false;
    }
    return !too_deep_;
  }

  constexpr bool operator==(const Shape& other) const { return std::equal(begin(), end(), other.begin(), other.end()); }

 private:
  int64_t dims_[kMaxRank] = {};
  int rank_ = 0;
  bool too_deep_ = false;
};

template <class T>
constexpr T ceil_div(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

template <class T>
constexpr T round_up(T value, T multiple) {
  return ceil_div(value, multiple) * multiple;
}

}  // namespace thimble
