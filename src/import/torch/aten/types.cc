#include "import/torch/aten/types.h"

namespace thimble::torch {
namespace {

struct ScalarType {
  int64_t code;
  DType type;
  bool is_quantized = false;
};

constexpr ScalarType kScalarTypes[] = {
    {0, DType::kUInt8},        {1, DType::kInt8},      {2, DType::kInt16},       {3, DType::kInt32},
    {4, DType::kInt64},        {5, DType::kFloat16},   {6, DType::kFloat32},     {7, DType::kFloat64},
    {9, DType::kComplex64},    {11, DType::kBool},     {12, DType::kInt8, true}, {13, DType::kUInt8, true},
    {14, DType::kInt32, true}, {15, DType::kBFloat16}, {27, DType::kUInt16},     {28, DType::kUInt32},
    {29, DType::kUInt64},
};

int category(DType type) { return type == DType::kBool ? 0 : is_integer(type) ? 1 : is_float(type) ? 2 : 3; }

}  // namespace

DType element_type(int64_t scalar_type) {
  for (const ScalarType& known : kScalarTypes) {
    if (known.code == scalar_type) return known.type;
  }
  throw Error(unsupported("complex32, complex128, float8 and types narrower than 8 bits are not supported (type {})",
                          scalar_type));
}

int64_t scalar_type(const Encoding& encoding) {
  for (const ScalarType& known : kScalarTypes) {
    if (known.type == encoding.type && known.is_quantized == encoding.is_quantized()) return known.code;
  }
  throw Error(unsupported("PyTorch has no type for {}", encoding.type));
}

DType promote_types(DType first, DType second) {
  if (first == second) return first;
  if (category(first) != category(second)) return category(first) > category(second) ? first : second;
  if (element_size(first) < element_size(second)) std::swap(first, second);
  if (element_size(first) > element_size(second)) return first;
  return is_float(first) ? DType::kFloat32 : element_size(first) == 1 ? DType::kInt16 : DType::kInt64;
}

void Promotion::add(DType type, Standing standing) {
  if (standing == Standing::kNumber && is_float(type)) type = DType::kFloat32;
  if (standing == Standing::kNumber && is_integer(type)) type = DType::kInt64;
  std::optional<DType>& held = types_[static_cast<size_t>(standing)];
  held = promote_types(held.value_or(type), type);
}

DType Promotion::result() const {
  std::optional<DType> result;
  for (const std::optional<DType>& type : types_) {
    if (type && (!result || category(*type) >= category(*result))) result = type;
  }
  expect(result.has_value(), "an operator has no operands");
  return *result;
}

}  // namespace thimble::torch
