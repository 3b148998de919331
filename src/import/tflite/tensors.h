// What a TFLite tensor is in Thimble's terms.
#pragma once

#include "graph/builder.h"
#include "import/tflite/source.h"

namespace thimble::tflite {

// Thrown for what cannot be lowered. The import goes on, so that one error can list them all.
struct Refusal {
  std::string what;  // follows "OPERATOR with "
};

// Stands in for a scale of 0, which converters give to a channel whose weights are all 0.
inline constexpr float kLeastScale = 1e-30F;

// A handle or a list, whose type and shape in Thimble are not those that the file declares.
inline bool is_opaque(const SourceTensor& tensor) {
  return tensor.type == TensorType::kResource || tensor.type == TensorType::kVariant;
}

// How many bits an element has, if it has fewer than a byte; otherwise 0. Thimble gives each a whole byte.
inline int packed_bits(TensorType type) {
  return type == TensorType::kInt4 || type == TensorType::kUInt4 ? 4 : type == TensorType::kInt2 ? 2 : 0;
}

// With the quantization that the file states, if it has a meaning.
Encoding stated_encoding(const SourceTensor& tensor);
// As operators see it: LiteRT heeds the quantization of none but 8- and 16-bit integers.
Encoding encoding_of(const SourceTensor& tensor);

// Nothing if the file does not say; kUnknownDim where it leaves a size open.
std::optional<Dims> declared_dims(const SourceTensor& tensor);
// What holds even when the inputs are resized.
std::optional<Dims> rank_only(const SourceTensor& tensor);

// Dense, with whole bytes for its elements.
Value make_constant(Builder& b, const SourceGraph& graph, const SourceTensor& tensor);
// A constant of the tensor's shape and encoding that stands for zeros.
Value make_zeros(Builder& b, const SourceTensor& tensor);

// The same bits under another encoding. Adds nothing if x has it already.
Value reinterpret(Builder& b, Value x, const Encoding& as);

}  // namespace thimble::tflite
