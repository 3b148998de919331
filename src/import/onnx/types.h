// ONNX's types.
#pragma once

#include "graph/graph.h"
#include "import/common/message.h"

namespace thimble::onnx {

// From a TensorProto.DataType. Throws Refusal for one that Thimble lacks.
DType to_dtype(int64_t code);

// float16 and bfloat16 are computed in float32, which is both faster on a CPU and safe from overflow.
constexpr DType computed_as(DType type) {
  return type == DType::kFloat16 || type == DType::kBFloat16 ? DType::kFloat32 : type;
}

// A tensor or a sequence of them, either of which may be optional.
struct Type {
  bool operator==(const Type& other) const = default;

  DType element = DType::kFloat32;
  std::optional<Dims> dims = {};  // a sequence's are those of its items
  bool is_sequence = false;
  bool is_optional = false;
  bool is_empty = false;  // a sequence that is known to have no items
};

// From a TypeProto. Throws Refusal for maps and the like.
Type read_type(Message type);

// What holds of a value that may have either type.
Type common_type(const Type& first, const Type& second);

}  // namespace thimble::onnx
