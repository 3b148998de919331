// NumPy's broadcasting.
#pragma once

#include "base/shape.h"
#include "base/status.h"

namespace thimble {

// `result` may be one of the others.
Status broadcast_shapes(const Shape& a, const Shape& b, Shape& result);

// For each axis of `to`, the distance between elements of a tensor of shape `from`: 0 where it repeats.
Shape broadcast_strides(const Shape& from, const Shape& to);

// The strides of a tensor's own axes, with 0 for those of size 1.
inline Shape dense_strides(const Shape& shape) { return broadcast_strides(shape, shape); }

// The sum of each coordinate of element `index` of `shape` times its stride.
int64_t strided_offset(const Shape& shape, const Shape& strides, int64_t index);

// Gives the strided_offset of each element in turn, and then starts over.
class Cursor {
 public:
  Cursor(const Shape& shape, const Shape& strides) : shape_(shape), strides_(strides) {}
  // Walks a tensor of shape `from` as if it were broadcast.
  static Cursor broadcasting(const Shape& from, const Shape& to) { return {to, broadcast_strides(from, to)}; }

  int64_t next();

 private:
  Shape shape_;
  Shape strides_;
  int64_t coordinates_[kMaxRank] = {};
  int64_t offset_ = 0;
};

}  // namespace thimble
