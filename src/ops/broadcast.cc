#include "ops/broadcast.h"

namespace thimble {
namespace {

// The dimension that lines up with an axis of a shape of greater rank.
int64_t aligned_dim(const Shape& shape, int rank, int axis) {
  const int own_axis = axis - (rank - shape.rank());
  return own_axis < 0 ? 1 : shape[own_axis];
}

}  // namespace

Status broadcast_shapes(const Shape& a, const Shape& b, Shape& result) {
  const int rank = std::max(a.rank(), b.rank());
  Shape both;
  for (int axis = 0; axis < rank; ++axis) {
    const int64_t a_dim = aligned_dim(a, rank, axis);
    const int64_t b_dim = aligned_dim(b, rank, axis);
    THIMBLE_REQUIRE(a_dim == b_dim || a_dim == 1 || b_dim == 1, "shapes {} and {} do not broadcast", a, b);
    both.push_back(a_dim == 1 ? b_dim : a_dim);
  }
  result = both;
  return {};
}

Shape broadcast_strides(const Shape& from, const Shape& to) {
  Shape strides = to;
  int64_t stride = 1;
  for (int axis = to.rank() - 1; axis >= 0; --axis) {
    const int64_t dim = aligned_dim(from, to.rank(), axis);
    strides[axis] = dim == 1 ? 0 : stride;
    stride *= dim;
  }
  return strides;
}

int64_t strided_offset(const Shape& shape, const Shape& strides, int64_t index) {
  int64_t offset = 0;
  for (int axis = shape.rank() - 1; axis >= 0 && index != 0; --axis) {
    offset += index % shape[axis] * strides[axis];
    index /= shape[axis];
  }
  return offset;
}

int64_t Cursor::next() {
  const int64_t offset = offset_;
  for (int axis = shape_.rank() - 1; axis >= 0; --axis) {
    offset_ += strides_[axis];
    if (++coordinates_[axis] < shape_[axis]) break;
    offset_ -= strides_[axis] * shape_[axis];
    coordinates_[axis] = 0;
  }
  return offset;
}

}  // namespace thimble
