// A tensor seen as lines of elements along one axis.
#pragma once

#include "ops/checks.h"

namespace thimble {

struct Lanes {
  int axis = 0;
  int64_t count = 0;
  int64_t length = 0;
  int64_t stride = 0;

  // A negative axis counts from the end.
  Status settle(const Shape& shape, int64_t given_axis) {
    THIMBLE_TRY(resolve_axis(given_axis, shape.rank(), axis));
    length = shape[axis];
    stride = shape.product(axis + 1, shape.rank());
    count = shape.product(0, axis) * stride;
    return {};
  }

  Status settle(const Shape& shape, const Tensor& given_axis) {
    THIMBLE_TRY(read_axis(given_axis, shape.rank(), axis));
    return settle(shape, axis);
  }

  int64_t start(int64_t lane) const { return lane / stride * length * stride + lane % stride; }
};

}  // namespace thimble
