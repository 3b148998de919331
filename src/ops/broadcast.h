// NumPy's broadcasting.
#pragma once

#include "base/shape.h"
#include "base/status.h"

namespace thimble {

// `result` may be one of the others.
Status broadcast_shapes(const Shape& a, const Shape& b, Shape& result);

// For each axis of `to`, the distance between elements of a tensor of shape `from`: 0 where it repeats.
Shape broadcast_strides(const Shape& from, const Shape& to);

// The sum of each coordinate of element `index` of `shape` times its stride.
int64_t strided_offset(const Shape& shape, const Shape& strides, int64_t index);

}  // namespace thimble
