#include "import/onnx/types.h"

#include "import/common/refusal.h"
#include "import/common/subgraph.h"
#include "import/onnx/fields.h"

namespace thimble::onnx {
namespace {

struct ElementType {
  const char* name;
  std::optional<DType> own = {};
};

// By their codes, from 1.
constexpr ElementType kElementTypes[] = {{"float", DType::kFloat32},
                                         {"uint8", DType::kUInt8},
                                         {"int8", DType::kInt8},
                                         {"uint16", DType::kUInt16},
                                         {"int16", DType::kInt16},
                                         {"int32", DType::kInt32},
                                         {"int64", DType::kInt64},
                                         {"string", DType::kString},
                                         {"bool", DType::kBool},
                                         {"float16", DType::kFloat16},
                                         {"double", DType::kFloat64},
                                         {"uint32", DType::kUInt32},
                                         {"uint64", DType::kUInt64},
                                         {"complex64", DType::kComplex64},
                                         {"complex128"},
                                         {"bfloat16", DType::kBFloat16},
                                         {"float8e4m3fn"},
                                         {"float8e4m3fnuz"},
                                         {"float8e5m2"},
                                         {"float8e5m2fnuz"},
                                         {"uint4"},
                                         {"int4"},
                                         {"float4e2m1"},
                                         {"float8e8m0"},
                                         {"uint2"},
                                         {"int2"},
                                         {"float6e2m3"},
                                         {"float6e3m2"}};

Dims read_dims(Message shape) {
  Dims dims;
  for (const Message dim : shape.messages(field::shape::kDim)) {
    dims.push_back(dim.has(field::shape::kDimValue) ? std::max(dim.integer(field::shape::kDimValue), kUnknownDim)
                                                    : kUnknownDim);
  }
  Dims known = dims;
  std::ranges::replace(known, kUnknownDim, 1);
  expect(Shape(known).is_valid(), "a shape is past the limit of {} dimensions or {} elements", kMaxRank, kMaxElements);
  return dims;
}

}  // namespace

DType to_dtype(int64_t code) {
  if (code < 1 || code > std::ssize(kElementTypes)) throw Refusal{"element type " + std::to_string(code)};
  const ElementType& type = kElementTypes[code - 1];
  if (!type.own) throw Refusal{type.name};
  return *type.own;
}

Type read_type(Message message) {
  namespace at = field::type;
  const auto unwrap = [&](uint32_t kind) {
    const bool is_wrapped = message.has(kind);
    if (is_wrapped) message = message.message(kind).message(at::kElement);
    return is_wrapped;
  };
  Type type;
  type.is_optional = unwrap(at::kOptional);
  type.is_sequence = unwrap(at::kSequence);
  if (!message.has(at::kTensor))
    throw Refusal{message.has(at::kMap) ? "a map" : "a type other than tensors and sequences of them"};
  const Message tensor = message.message(at::kTensor);
  type.element = to_dtype(tensor.integer(at::kElement));
  if (tensor.has(at::kShape)) type.dims = read_dims(tensor.message(at::kShape));
  return type;
}

Type common_type(const Type& first, const Type& second) {
  expect(first.is_sequence == second.is_sequence, "a value is both a tensor and a sequence");
  Type type = first.is_empty ? second : first;
  type.is_optional = first.is_optional || second.is_optional;
  if (first.is_empty || second.is_empty) return type;
  expect(computed_as(first.element) == computed_as(second.element), "a value is both {} and {}", first.element,
         second.element);
  type.dims = lower::common_dims(first.dims, second.dims);
  return type;
}

}  // namespace thimble::onnx
