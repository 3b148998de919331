#include "cli/convert.h"

#include <vector>

#include "cli/errors.h"
#include "ops/elements.h"

namespace thimble::cli {
namespace {

Tensor resized_integers(const Tensor& given, DType wanted) {
  Tensor result = make_tensor(wanted, given.shape);
  for (int64_t index = 0; index < given.elements(); ++index) {
    const int64_t value = load_int(given, index);
    require(value >= min_value(wanted) && value <= max_value(wanted),
            "the type is {}, but the model takes {}, which cannot hold {}", given.type, wanted, value);
    store_int(result, index, value);
  }
  return result;
}

Tensor rounded_floats(const Tensor& given, DType wanted) {
  Tensor result = cast(given, wanted);
  for (int64_t index = 0; index < given.elements(); ++index) {
    require(std::isinf(load_real(result, index)) == std::isinf(load_real(given, index)),
            "the type is {}, but the model takes {}, for which element {} is too large", given.type, wanted, index);
  }
  return result;
}

}  // namespace

Tensor make_tensor(DType type, const Shape& shape, const Quantization& quantization) {
  Tensor tensor;
  tensor.type = type;
  tensor.quantization = quantization;
  check(tensor.allocate(shape));
  std::fill_n(tensor.as<std::byte>(), tensor.bytes(), std::byte{0});
  return tensor;
}

Tensor string_tensor(const Shape& shape, std::span<const std::string> strings) {
  const Tensor views = make_tensor(DType::kString, shape);
  std::ranges::transform(strings, views.as<String>(),
                         [](const auto& text) { return String{text.data(), text.size()}; });
  Tensor tensor;
  tensor.type = DType::kString;
  check(tensor.assign_deep(views));
  return tensor;
}

Tensor cast(const Tensor& tensor, DType type) {
  Tensor result = make_tensor(type, tensor.shape);
  for (int64_t index = 0; index < tensor.elements(); ++index) store_real(result, index, load_real(tensor, index));
  return result;
}

Tensor to_type(Tensor tensor, DType wanted) {
  const DType given = tensor.type;
  if (given == wanted) return tensor;
  // NumPy's default integer is int32 on Windows.
  if ((given == DType::kInt64 || given == DType::kInt32) && is_integer(wanted)) return resized_integers(tensor, wanted);
  require((given == DType::kFloat64 && is_float(wanted)) || (given == DType::kFloat32 && wanted == DType::kBFloat16),
          "the type is {}, but the model takes {}", given, wanted);
  return rounded_floats(tensor, wanted);
}

}  // namespace thimble::cli
