#include "ops/elements.h"

namespace thimble {
namespace {

// Undoes weight_offset for Layout::kBytePanels.
int64_t plain_index(const Tensor& weights, int64_t offset) {
  constexpr int64_t kRowBytes = int64_t{4} * kPanelWidth;
  const int64_t depth = weights.shape.product(1, weights.rank());
  const int64_t within = offset % (depth * kPanelWidth);
  const int64_t output = (offset - within) / depth + within % kRowBytes / 4;
  return output * depth + within / kRowBytes * 4 + within % 4;
}

int64_t channel_of(const Tensor& tensor, int64_t index) {
  const Quantization& quantization = tensor.quantization;
  if (quantization.count <= 1) return 0;
  if (tensor.layout == Layout::kBytePanels) index = plain_index(tensor, index);
  return index / tensor.shape.product(quantization.axis + 1, tensor.rank()) % quantization.count;
}

// Truncates, and gives what load_int would.
int64_t saturate(double value, DType type) {
  if (std::isnan(value)) return 0;
  if (type == DType::kUInt64 && value >= 0x1p63) {
    return value >= 0x1p64 ? -1 : static_cast<int64_t>(static_cast<uint64_t>(value));
  }
  if (value <= static_cast<double>(min_value(type))) return min_value(type);
  if (value >= static_cast<double>(max_value(type))) return max_value(type);
  return static_cast<int64_t>(value);
}

}  // namespace

double load_real(const Tensor& tensor, int64_t index) {
  if (tensor.type == DType::kFloat32) return tensor.as<float>()[index];
  if (tensor.type == DType::kFloat64) return tensor.as<double>()[index];
  if (tensor.type == DType::kFloat16) return from_float16(tensor.as<uint16_t>()[index]);
  if (tensor.type == DType::kBFloat16) return from_bfloat16(tensor.as<uint16_t>()[index]);
  const int64_t stored = load_int(tensor, index);
  const double value =
      tensor.type == DType::kUInt64 ? static_cast<double>(static_cast<uint64_t>(stored)) : static_cast<double>(stored);
  if (!tensor.is_quantized()) return value;
  const int64_t channel = channel_of(tensor, index);
  return static_cast<float>(value - tensor.quantization.zero_point(channel)) * tensor.quantization.scale(channel);
}

void store_real(const Tensor& tensor, int64_t index, double value) {
  const auto single = static_cast<float>(value);
  if (tensor.type == DType::kFloat32) {
    tensor.as<float>()[index] = single;
  } else if (tensor.type == DType::kFloat64) {
    tensor.as<double>()[index] = value;
  } else if (is_float(tensor.type)) {
    tensor.as<uint16_t>()[index] = tensor.type == DType::kFloat16 ? to_float16(single) : to_bfloat16(single);
  } else if (tensor.type == DType::kBool) {
    store_int(tensor, index, value != 0 ? 1 : 0);
  } else {
    if (tensor.is_quantized()) {
      const int64_t channel = channel_of(tensor, index);
      const double steps = std::isnan(single) ? 0.0F : std::nearbyint(single / tensor.quantization.scale(channel));
      value = steps + tensor.quantization.zero_point(channel);
    }
    store_int(tensor, index, saturate(value, tensor.type));
  }
}

int64_t load_int(const Tensor& tensor, int64_t index) {
  switch (tensor.type) {
    case DType::kInt8:
      return tensor.as<int8_t>()[index];
    case DType::kInt16:
      return tensor.as<int16_t>()[index];
    case DType::kInt32:
      return tensor.as<int32_t>()[index];
    case DType::kInt64:
    case DType::kUInt64:
      return tensor.as<int64_t>()[index];
    case DType::kUInt8:
      return tensor.as<uint8_t>()[index];
    case DType::kUInt16:
      return tensor.as<uint16_t>()[index];
    case DType::kUInt32:
      return tensor.as<uint32_t>()[index];
    default:
      return tensor.as<uint8_t>()[index] != 0 ? 1 : 0;
  }
}

void store_int(const Tensor& tensor, int64_t index, int64_t value) {
  switch (element_size(tensor.type)) {
    case 1:
      tensor.as<uint8_t>()[index] = static_cast<uint8_t>(tensor.type == DType::kBool && value != 0 ? 1 : value);
      break;
    case 2:
      tensor.as<uint16_t>()[index] = static_cast<uint16_t>(value);
      break;
    case 4:
      tensor.as<uint32_t>()[index] = static_cast<uint32_t>(value);
      break;
    default:
      tensor.as<int64_t>()[index] = value;
  }
}

int64_t Clamp::apply_int(int64_t value) const {
  return std::min(std::max(value, saturate(low, DType::kInt64)), saturate(high, DType::kInt64));
}

Requantizer::Requantizer(const Tensor& output, const Clamp& clamp) : zero_point(output.quantization.zero_point()) {
  const auto lowest = static_cast<float>(min_value(output.type) - zero_point);
  const auto highest = static_cast<float>(max_value(output.type) - zero_point);
  low = std::clamp(std::nearbyint(clamp.low / output.quantization.scale()), lowest, highest);
  high = std::clamp(std::nearbyint(clamp.high / output.quantization.scale()), lowest, highest);
}

}  // namespace thimble
