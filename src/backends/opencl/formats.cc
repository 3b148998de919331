#include "backends/opencl/formats.h"

namespace thimble::opencl {
namespace {

using Strides = int[kWalkTensors];

void strides_along(std::initializer_list<Shape> strides, int axis, int parts, Strides& along) {
  std::transform(strides.begin(), strides.end(), along,
                 [&](const Shape& own) { return static_cast<int>(own[axis] * parts); });
}

// Whether an axis goes on where the one inside it ends.
bool continues(const Strides& outer, const Strides& inner, int inner_size) {
  return std::equal(outer, outer + kWalkTensors, inner, [&](int a, int b) { return a == int64_t{b} * inner_size; });
}

void add_outer_axis(Walk& walk, int size, const Strides& strides) {
  walk.places *= size;
  if (size == 1) return;
  if (walk.rank > 0 && continues(strides, walk.strides[walk.rank - 1], walk.sizes[walk.rank - 1])) {
    walk.sizes[walk.rank - 1] *= size;
  } else {
    std::copy_n(strides, kWalkTensors, walk.strides[walk.rank]);
    walk.sizes[walk.rank++] = size;
  }
}

Walk one_place() {
  Walk walk = {};
  walk.places = 1;
  return walk;
}

}  // namespace

Format format_of(const Tensor& tensor) {
  Format format = {kFloat, 0, 0, 1, -INFINITY, INFINITY};
  if (tensor.type == DType::kFloat16) format.kind = kHalf;
  if (tensor.type == DType::kBool) format.kind = kBool;
  if (tensor.type == DType::kInt32) format.kind = kInt;
  if (tensor.type == DType::kInt64) format.kind = kLong;
  if (!is_8bit(tensor.type)) return format;
  const int flip = tensor.type == DType::kInt8 ? 0x80 : 0;
  const int zero = tensor.quantization.zero_point() + flip;
  return {kByte, flip, zero, tensor.quantization.scale(), static_cast<float>(-zero), static_cast<float>(255 - zero)};
}

Format bounded(Format format, const Clamp& clamp) {
  const auto bound = [own = format](float real) {
    return own.kind == kByte ? std::clamp(std::nearbyint(real / own.scale), own.low, own.high) : real;
  };
  format.low = bound(clamp.low);
  format.high = bound(clamp.high);
  return format;
}

Walk walk_through(const Shape& shape, std::initializer_list<Shape> strides) {
  Walk walk = one_place();
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    Strides along = {};
    strides_along(strides, axis, 1, along);
    add_outer_axis(walk, static_cast<int>(shape[axis]), along);
  }
  return walk;
}

Rows rows_through(const Shape& shape, std::initializer_list<Shape> strides, int parts) {
  Rows rows = {one_place(), parts, {}};
  std::fill_n(rows.strides, strides.size(), 1);
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    const auto size = static_cast<int>(shape[axis]);
    Strides along = {};
    strides_along(strides, axis, parts, along);
    if (rows.length == 1) std::copy_n(along, kWalkTensors, rows.strides);
    if (rows.walk.rank == 0 && (rows.length == 1 || continues(along, rows.strides, rows.length))) {
      rows.length *= size;
    } else {
      add_outer_axis(rows.walk, size, along);
    }
  }
  return rows;
}

}  // namespace thimble::opencl
