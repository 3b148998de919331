// Tensors' types and geometry, as kernels are told them.
#pragma once

#include "backends/opencl/kernels/args.h"
#include "ops/elements.h"
#include "ops/window.h"

namespace thimble::opencl {

inline bool is_float32(const Tensor& tensor) { return tensor.type == DType::kFloat32 && !tensor.is_quantized(); }
// What `load` and `store` in common.cl take as real values.
inline bool is_real_valued(const Tensor& tensor) {
  return is_float32(tensor) || tensor.type == DType::kFloat16 || tensor.is_quantized_8bit();
}
inline bool is_index(const Tensor& tensor) {
  return (tensor.type == DType::kInt32 || tensor.type == DType::kInt64) && !tensor.is_quantized();
}

// For a tensor that is stored as its type says.
Format format_of(const Tensor& tensor);
// With what is stored held to these real bounds too.
Format bounded(Format format, const Clamp& clamp);
// With values that count steps, for the 8-bit rules.
inline Format in_steps(Format format) {
  format.scale = 1;
  return format;
}

inline Axis axis_of(const Sweep& sweep) {
  return {sweep.input, sweep.output, sweep.taps, sweep.stride, sweep.dilation, sweep.pad_before, 1, sweep.output};
}

inline Shape scaled(Shape strides, int64_t factor) {
  for (int axis = 0; axis < strides.rank(); ++axis) strides[axis] *= factor;
  return strides;
}

// Through every element of `shape`, given each tensor's strides. Axes are merged where they can be.
Walk walk_through(const Shape& shape, std::initializer_list<Shape> strides);
// Likewise, with the innermost axis as the rows. Each element counts as `parts` adjacent ones.
Rows rows_through(const Shape& shape, std::initializer_list<Shape> strides, int parts = 1);

}  // namespace thimble::opencl
