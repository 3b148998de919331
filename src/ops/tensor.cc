#include "ops/tensor.h"

namespace thimble {

bool Quantization::operator==(const Quantization& other) const {
  return count == other.count && (count <= 1 || axis == other.axis) &&
         std::equal(scales, scales + count, other.scales) &&
         std::equal(zero_points, zero_points + count, other.zero_points);
}

Status Tensor::check_shape() const {
  THIMBLE_REQUIRE(shape.is_valid(), "shape {} is negative, or past the limit of {} dimensions or {} elements", shape,
                  kMaxRank, kMaxElements);
  THIMBLE_REQUIRE(quantization.count <= 1 || (quantization.axis >= 0 && quantization.axis < rank() &&
                                              shape[quantization.axis] == quantization.count),
                  "shape {} does not fit {} scales on axis {}", shape, quantization.count, quantization.axis);
  return {};
}

Status Tensor::allocate(const Shape& new_shape) {
  shape = new_shape;
  Status status = check_shape();
  if (status.ok()) status = storage.reserve(bytes());
  if (!status.ok()) shape = {0};
  data = storage.data();
  return status;
}

Status Tensor::assign(const Tensor& other) {
  THIMBLE_TRY(allocate(other.shape));
  copy_bytes(data, other.data, static_cast<size_t>(bytes()));
  return {};
}

Status Tensor::assign_deep(const Tensor& other) {
  if (type != DType::kString) return other.data == storage.data() && other.shape == shape ? Status() : assign(other);
  const std::span<const String> strings(other.as<String>(), static_cast<size_t>(other.elements()));
  uint64_t total = other.bytes();
  for (const String& string : strings) total += string.size;
  Buffer copy(storage.allowance());
  THIMBLE_TRY(copy.reserve(total));
  auto* handle = reinterpret_cast<String*>(copy.data());
  auto* text = reinterpret_cast<char*>(handle + strings.size());
  for (const String& string : strings) {
    copy_bytes(text, string.data, string.size);
    *handle++ = {text, string.size};
    text += string.size;
  }
  storage = std::move(copy);
  data = storage.data();
  shape = other.shape;
  return {};
}

}  // namespace thimble
