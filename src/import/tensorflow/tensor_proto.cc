#include "import/tensorflow/tensor_proto.h"

#include "import/tensorflow/fields.h"
#include "ops/movement.h"

namespace thimble::tf {
namespace {

// A file may give one value for a tensor of any size. Past this, the tensor is filled when the model runs.
constexpr uint64_t kMaxFilledBytes = 1 << 22;

uint32_t integer_field(DType type) {
  switch (type) {
    case DType::kInt64:
      return field::tensor::kInt64;
    case DType::kUInt32:
      return field::tensor::kUInt32;
    case DType::kUInt64:
      return field::tensor::kUInt64;
    case DType::kBool:
      return field::tensor::kBool;
    default:
      return is_float(type) ? field::tensor::kHalf : field::tensor::kInt;
  }
}

// The elements that are listed one by one, as bytes. A string is its handle.
std::string listed_elements(Message tensor, DType type) {
  if (type == DType::kFloat32) return tensor.fixed(field::tensor::kFloat);
  if (type == DType::kFloat64) return tensor.fixed(field::tensor::kDouble);
  if (type == DType::kComplex64) return tensor.fixed(field::tensor::kComplex);
  std::string bytes;
  const auto append = [&](const auto& element) {
    bytes.append(reinterpret_cast<const char*>(&element), element_size(type));
  };
  if (type == DType::kString) {
    for (const std::string_view text : tensor.texts(field::tensor::kString)) append(String{text.data(), text.size()});
  } else {
    for (const int64_t value : tensor.integers(integer_field(type))) append(value);
  }
  return bytes;
}

// Their lengths come first, and then all their bytes.
Constant packed_strings(std::string_view content, int64_t count) {
  std::vector<String> strings;
  while (std::ssize(strings) < count) strings.push_back({nullptr, static_cast<size_t>(take_varint(content))});
  for (String& string : strings) {
    expect(string.size <= content.size(), "a string constant is cut short");
    string.data = content.data();
    content.remove_prefix(string.size);
  }
  return Constant::own(std::move(strings));
}

// The last element that is listed stands for all after it.
Value listed_tensor(Builder& b, Message tensor, DType type, const Dims& dims) {
  const auto count = static_cast<uint64_t>(Shape(dims).elements());
  const size_t size = element_size(type);
  std::string listed = listed_elements(tensor, type);
  listed.resize(std::max(size, listed.size() / size * size));
  const uint64_t kept = count * size <= kMaxFilledBytes ? count : std::min<uint64_t>(count, listed.size() / size);
  std::vector<char> bytes(static_cast<size_t>(kept * size));
  for (size_t at = 0; at < bytes.size(); at += size) {
    copy_bytes(&bytes[at], &listed[std::min(at, listed.size() - size)], size);
  }
  if (kept == count) return b.constant(type, dims, Constant::own(std::move(bytes)));
  const Value start = b.constant(type, {static_cast<int64_t>(kept)}, Constant::own(std::move(bytes)));
  const Value amounts = b.reshape(b.ints({0, static_cast<int64_t>(count - kept)}), Dims{1, 2});
  return b.reshape(b.emit(Op::kPad, PadAttrs{PadMode::kEdge}, {start, amounts}), dims);
}

}  // namespace

DType to_dtype(TypeCode code) {
  using enum DType;
  constexpr TypeCode kReference = 100;
  static constexpr std::pair<TypeCode, DType> kTypes[] = {
      {1, kFloat32}, {2, kFloat64},   {3, kInt32},   {4, kUInt8},   {5, kInt16},   {6, kInt8},
      {7, kString},  {8, kComplex64}, {9, kInt64},   {10, kBool},   {11, kInt8},   {12, kUInt8},
      {13, kInt32},  {14, kBFloat16}, {15, kInt16},  {16, kUInt16}, {17, kUInt16}, {19, kFloat16},
      {20, kString}, {21, kString},   {22, kUInt32}, {23, kUInt64}};
  for (const auto& [known, type] : kTypes) {
    if (code == known || code == known + kReference) return type;
  }
  throw Refusal{code == kComplex128Type ? "the type complex128" : "TensorFlow's type " + std::to_string(code)};
}

std::optional<Dims> read_shape(Message shape) {
  if (shape.integer(field::shape::kUnknownRank) != 0) return std::nullopt;
  Dims dims;
  for (const Message dim : shape.messages(field::shape::kDim)) {
    dims.push_back(std::max(dim.integer(field::shape::kDimSize), kUnknownDim));
  }
  return dims;
}

Value read_tensor(Builder& b, Message tensor) {
  const auto code = static_cast<TypeCode>(tensor.integer(field::tensor::kType));
  if (code == kResourceType || code == kVariantType) throw Refusal{"a constant resource or variant"};
  const DType type = to_dtype(code);
  const Dims dims = read_shape(tensor.message(field::tensor::kShape)).value_or(Dims{kUnknownDim});
  expect(Shape(dims).is_valid(), "a constant's shape {} is negative or too large", Shape(dims));
  const std::string_view content = tensor.text(field::tensor::kContent);
  if (content.empty()) return listed_tensor(b, tensor, type, dims);
  if (type == DType::kString) return b.constant(type, dims, packed_strings(content, Shape(dims).elements()));
  return b.constant(type, dims, {std::as_bytes(std::span(content)), nullptr});
}

}  // namespace thimble::tf
