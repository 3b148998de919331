#include "ops/checks.h"

namespace thimble {

Status require_rank(const Tensor& tensor, int rank, const char* what) {
  THIMBLE_REQUIRE(tensor.rank() == rank, "{} must have {} dimensions, but has shape {}", what, rank, tensor.shape);
  return {};
}

Status require_indices(const Tensor& tensor, const char* what) {
  THIMBLE_REQUIRE(is_integer(tensor.type) && !tensor.is_quantized(), "{} must hold plain integers, not {}{}", what,
                  tensor.is_quantized() ? "quantized " : "", tensor.type);
  return {};
}

Status require_real(const Node& node) {
  for (const std::span<Tensor*> tensors : {node.inputs, node.outputs}) {
    for (const Tensor* tensor : tensors) {
      THIMBLE_REQUIRE(tensor == nullptr || is_real(tensor->type), "type {} is not supported", tensor->type);
    }
  }
  return {};
}

Status require_same_encoding(const Tensor& a, const Tensor& b) {
  THIMBLE_REQUIRE(a.type == b.type, "types {} and {} differ", a.type, b.type);
  THIMBLE_REQUIRE(a.quantization == b.quantization, "the tensors' quantization differs");
  return {};
}

Status require_ordered(const Clamp& clamp) {
  THIMBLE_REQUIRE(clamp.low <= clamp.high, "the result's bounds are out of order");
  return {};
}

Status resolve_axis(int64_t axis, int rank, int& resolved) {
  THIMBLE_REQUIRE(axis >= -rank && axis < rank, "axis {} is out of range for {} dimensions", axis, rank);
  resolved = static_cast<int>(axis < 0 ? axis + rank : axis);
  return {};
}

Status read_ints(const Tensor& tensor, const char* what, Shape& values) {
  THIMBLE_TRY(require_indices(tensor, what));
  THIMBLE_REQUIRE(tensor.elements() <= kMaxRank, "{} has {} elements, past the limit of {} dimensions", what,
                  tensor.elements(), kMaxRank);
  values = {};
  for (int64_t i = 0; i < tensor.elements(); ++i) values.push_back(load_int(tensor, i));
  return {};
}

Status read_int(const Tensor& tensor, const char* what, int64_t& value) {
  THIMBLE_TRY(require_indices(tensor, what));
  THIMBLE_REQUIRE(tensor.elements() == 1, "{} must be one number, but has shape {}", what, tensor.shape);
  value = load_int(tensor, 0);
  return {};
}

Status read_axis(const Tensor& tensor, int rank, int& axis) {
  int64_t given = 0;
  THIMBLE_TRY(read_int(tensor, "the axis", given));
  return resolve_axis(given, rank, axis);
}

Status read_index(const Tensor& indices, int64_t at, int64_t size, int64_t& index) {
  index = load_int(indices, at);
  THIMBLE_REQUIRE(index >= -size && index < size, "index {} is out of range for size {}", index, size);
  if (index < 0) index += size;
  return {};
}

void append_dims(Shape& to, const Shape& from, int first, int last) {
  for (int axis = first; axis < last; ++axis) to.push_back(from[axis]);
}

Status read_axes(const Tensor& tensor, int rank, uint32_t& axes) {
  THIMBLE_TRY(require_indices(tensor, "the axes"));
  axes = 0;
  for (int64_t i = 0; i < tensor.elements(); ++i) {
    int axis = 0;
    THIMBLE_TRY(resolve_axis(load_int(tensor, i), rank, axis));
    axes |= 1U << axis;
  }
  return {};
}

}  // namespace thimble
