// TensorFlow's shapes and tensors.
#pragma once

#include "import/common/message.h"
#include "import/tensorflow/lowering.h"

namespace thimble::tf {

inline constexpr TypeCode kComplex128Type = 18;
inline constexpr TypeCode kResourceType = 20;
inline constexpr TypeCode kVariantType = 21;

// A TensorShapeProto; nothing if the rank is unknown.
std::optional<Dims> read_shape(Message shape);
// A TensorProto, whose bytes outlast the Module.
Value read_tensor(Builder& b, Message tensor);

}  // namespace thimble::tf
