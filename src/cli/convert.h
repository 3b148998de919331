// Tensors that own their elements, and changing their type.
#pragma once

#include <string>
#include <string_view>

#include "ops/tensor.h"

namespace thimble::cli {

// Filled with zeros.
Tensor make_tensor(DType type, const Shape& shape, const Quantization& quantization = {});
Tensor string_tensor(const Shape& shape, std::span<const std::string> strings);

inline std::string_view view_of(const String& text) { return {text.data, text.size}; }

// The nearest values of another type.
Tensor cast(const Tensor& tensor, DType type);

// Mends only what NumPy picks unasked or cannot hold, such as float64 for float32, and only if each value survives.
Tensor to_type(Tensor tensor, DType wanted);

}  // namespace thimble::cli
