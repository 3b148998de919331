// A tensor as shape rules and kernels see it.
#pragma once

#include "base/dtype.h"
#include "base/memory.h"
#include "base/shape.h"

namespace thimble {

// real = scale * (stored - zero_point). Scales are positive and finite, and zero points fit the element type.
struct Quantization {
  const float* scales = nullptr;
  const int32_t* zero_points = nullptr;
  int32_t count = 0;  // 0 if not quantized, 1 for the whole tensor, else one for each index along `axis`
  int32_t axis = 0;

  float scale(int64_t channel = 0) const { return count == 0 ? 1.0F : scales[count == 1 ? 0 : channel]; }
  int32_t zero_point(int64_t channel = 0) const { return count == 0 ? 0 : zero_points[count == 1 ? 0 : channel]; }
  bool operator==(const Quantization& other) const;
};

// How the elements lie in memory. Only inputs that an operator calls weights may be other than plain.
enum class Layout : uint8_t {
  kPlain,
  // Float32 [outputs, ...depth] as [ceil(outputs / 16), depth, 16], with zeros past the last output.
  kPanels,
  // Int8, with a last dimension that 4 divides, as [ceil(outputs / 16), depth / 4, 16, 4]. The padding is zero bytes.
  kBytePanels,
};
inline constexpr int kPanelWidth = 16;

// The layout that tuned kernels can use in place.
constexpr Layout panel_layout(DType type, int64_t last_dim) {
  if (type == DType::kFloat32) return Layout::kPanels;
  return type == DType::kInt8 && last_dim % 4 == 0 ? Layout::kBytePanels : Layout::kPlain;
}

// Where weight `k` of `depth` for one output lies.
constexpr int64_t weight_offset(Layout layout, int64_t depth, int64_t output, int64_t k) {
  if (layout == Layout::kPlain) return output * depth + k;
  const int64_t word = layout == Layout::kBytePanels ? 4 : 1;
  const int64_t within = k & (word - 1);
  return (output / kPanelWidth * depth + k - within) * kPanelWidth + output % kPanelWidth * word + within;
}

// The elements that a tensor stores, with its layout's padding.
constexpr int64_t stored_elements(Layout layout, const Shape& shape) {
  if (layout == Layout::kPlain) return shape.elements();
  return round_up<int64_t>(shape[0], kPanelWidth) * shape.product(1, shape.rank());
}

struct Tensor {
  void* data = nullptr;  // may move between runs, so kernels read it each time
  DType type = DType::kFloat32;
  Layout layout = Layout::kPlain;
  bool is_constant = false;
  Quantization quantization;
  Shape shape;
  Buffer storage;  // holds `data` when the tensor is in no arena

  template <class T>
  T* as() const {
    return static_cast<T*>(data);
  }
  int rank() const { return shape.rank(); }
  int64_t elements() const { return shape.elements(); }
  uint64_t bytes() const { return static_cast<uint64_t>(elements()) * element_size(type); }
  bool is_quantized() const { return quantization.count != 0; }
  // Float or quantized: its values are real numbers rather than exact integers.
  bool is_fractional() const { return is_float(type) || is_quantized(); }
  // 8-bit with one scale: what the integer kernels take as activations.
  bool is_quantized_8bit() const { return is_8bit(type) && quantization.count == 1; }
  // The same bits mean the same value in both.
  bool same_encoding(const Tensor& other) const { return type == other.type && quantization == other.quantization; }

  // Fails if the shape is past the limits or does not fit per-channel quantization.
  Status check_shape() const;
  // Takes this shape, in `storage`. Kernels of kDataDependent operators call it for each output.
  Status allocate(const Shape& new_shape);
  // Takes a copy of another's shape and elements, in `storage`. Strings still point at the other's bytes.
  Status assign(const Tensor& other);
  // Likewise, with the bytes of strings copied too. `other` may point into this tensor.
  Status assign_deep(const Tensor& other);
};

}  // namespace thimble
