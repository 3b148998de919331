// TensorFlow's shapes and tensors.
#pragma once

#include "import/tensorflow/lowering.h"
#include "import/tensorflow/message.h"

namespace thimble::tf {

inline constexpr TypeCode kResourceType = 20;
inline constexpr TypeCode kVariantType = 21;

// A TensorShapeProto; nothing if the rank is unknown.
std::optional<Dims> read_shape(Message shape);
// A TensorProto, whose bytes outlast the Module.
Value read_tensor(Builder& b, Message tensor);

// A string scalar, and a vector of them.
Value text_constant(Builder& b, std::string_view text);
Value text_vector(Builder& b, std::vector<std::string> texts);
// The elements of a string constant, or nothing if it is not one.
std::optional<std::vector<std::string>> known_texts(const Builder& b, Value value);

}  // namespace thimble::tf
