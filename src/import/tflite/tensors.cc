#include "import/tflite/tensors.h"

#include "graph/quota.h"
#include "import/tflite/fields.h"
#include "import/tflite/sparse.h"

namespace thimble::tflite {
namespace {

// Of a variable's first value, which takes no room in the file.
constexpr int64_t kMaxZeros = int64_t{1} << 28;

DType element_type(TensorType type) {
  switch (type) {
      // clang-format off
    case TensorType::kFloat32: return DType::kFloat32;
    case TensorType::kFloat16: return DType::kFloat16;
    case TensorType::kFloat64: return DType::kFloat64;
    case TensorType::kBFloat16: return DType::kBFloat16;
    case TensorType::kInt2: case TensorType::kInt4: case TensorType::kInt8: return DType::kInt8;
    case TensorType::kInt16: return DType::kInt16;
    case TensorType::kInt32: return DType::kInt32;
    case TensorType::kInt64: return DType::kInt64;
    case TensorType::kUInt4: case TensorType::kUInt8: return DType::kUInt8;
    case TensorType::kUInt16: return DType::kUInt16;
    case TensorType::kUInt32: return DType::kUInt32;
    case TensorType::kUInt64: return DType::kUInt64;
    case TensorType::kBool: return DType::kBool;
    case TensorType::kComplex64: return DType::kComplex64;
    case TensorType::kString: case TensorType::kResource: case TensorType::kVariant: return DType::kString;
    case TensorType::kComplex128: throw Refusal{"complex128 tensors"};
    case TensorType::kFloat8E4M3: case TensorType::kFloat8E5M2: throw Refusal{"float8 tensors"};
      // clang-format on
  }
  throw Refusal{"tensors of type " + std::to_string(static_cast<int>(type))};
}

Dims stored_dims(const SourceTensor& tensor) {
  Dims dims(tensor.shape.begin(), tensor.shape.end());
  expect(Shape(dims).is_valid(), "tensor \"{}\" has shape {}, which is negative or too large", std::string(tensor.name),
         Shape(dims));
  return dims;
}

// The first element is in a byte's lowest bits.
Constant unpack_bits(Bytes packed, size_t count, int bits, bool is_signed) {
  const size_t per_byte = 8 / bits;
  expect(packed.size() >= ceil_div(count, per_byte), "a constant has {} bytes for {} elements", packed.size(), count);
  std::vector<int8_t> elements(count);
  const int sign = is_signed ? 1 << (bits - 1) : 0;
  for (size_t index = 0; index < count; ++index) {
    const int field = (static_cast<int>(packed[index / per_byte]) >> (index % per_byte * bits)) & ((1 << bits) - 1);
    elements[index] = static_cast<int8_t>((field ^ sign) - sign);
  }
  return Constant::own(std::move(elements));
}

// A count, then one more offset than that, then the bytes.
Constant unpack_strings(Bytes packed) {
  const auto word = [&](size_t index) {
    expect(index < packed.size() / 4, "a constant's strings are cut short");
    uint32_t value = 0;
    copy_bytes(&value, &packed[index * 4], 4);
    return size_t{value};
  };
  std::vector<std::string> strings;
  for (size_t index = 0; !packed.empty() && index < word(0); ++index) {
    const size_t start = word(index + 1);
    const size_t end = word(index + 2);
    expect(start <= end && end <= packed.size(), "a constant's strings are cut short");
    strings.emplace_back(reinterpret_cast<const char*>(packed.data()) + start, end - start);
  }
  return Constant::own(std::move(strings));
}

Value stored_constant(Builder& b, const SourceTensor& tensor) {
  if (tensor.is_external) throw Refusal{"weights in another file"};
  const Encoding encoding = encoding_of(tensor);
  Dims dims = stored_dims(tensor);
  const Shape shape(dims);
  Constant data = tensor.data;
  if (encoding.type == DType::kString) return b.constant(encoding, std::move(dims), unpack_strings(data.bytes));
  if (const int bits = packed_bits(tensor.type)) {
    const size_t count = tensor.sparsity ? data.bytes.size() * 8 / bits : static_cast<size_t>(shape.elements());
    data = unpack_bits(data.bytes, count, bits, encoding.type == DType::kInt8);
  }
  const size_t size = element_size(encoding.type);
  if (tensor.sparsity) data = densify(tensor.sparsity, shape, data.bytes, size);
  // LiteRT allows a buffer to be longer than its tensor.
  data.bytes = data.bytes.first(std::min<uint64_t>(data.bytes.size(), shape.elements() * uint64_t{size}));
  return b.constant(encoding, std::move(dims), std::move(data));
}

// Thimble has no encoding with a scale for each run of the last axis, so such weights become float32.
Value dequantize_blocks(Builder& b, const SourceGraph& graph, const Table& details, Value stored) {
  const auto column = [&](int32_t index) {
    expect(index >= 0 && index < std::ssize(graph.tensors), "there is no tensor {} to quantize by", index);
    return b.reshape(b.cast(stored_constant(b, graph.tensors[index]), DType::kFloat32), Dims{-1, 1});
  };
  const int32_t size = details[fields::Blocks::kSize];
  expect(size > 0, "a quantization block has {} elements", size);
  Value blocks = b.reshape(b.cast(stored, DType::kFloat32), Dims{-1, size});
  if (const int32_t zeros = details[fields::Blocks::kZeroPoints]; zeros >= 0)
    blocks = b.subtract(blocks, column(zeros));
  return b.reshape(b.multiply(blocks, column(details[fields::Blocks::kScales])), b.shape(stored));
}

}  // namespace

Encoding stated_encoding(const SourceTensor& tensor) {
  const SourceQuantization& stated = tensor.quantization;
  Encoding encoding = element_type(tensor.type);
  const bool has_scale = stated.scales.size() > 1 || (stated.scales.size() == 1 && stated.scales[0] != 0);
  if (!is_integer(encoding.type) || !has_scale || stated.scheme > SourceQuantization::Scheme::kCustom) return encoding;
  for (const float scale : stated.scales) encoding.scales.push_back(scale == 0 ? kLeastScale : scale);
  encoding.zero_points = stated.zero_points;
  if (stated.zero_points.size() <= 1) {
    encoding.zero_points.resize(stated.scales.size(), stated.zero_points.empty() ? 0 : stated.zero_points[0]);
  }
  // Some converters gave a depthwise bias the axis of its filter.
  if (stated.scales.size() > 1 && tensor.shape.size() > 1) encoding.axis = stated.axis;
  return encoding;
}

Encoding encoding_of(const SourceTensor& tensor) {
  const DType type = element_type(tensor.type);
  return element_size(type) <= 2 ? stated_encoding(tensor) : type;
}

std::optional<Dims> declared_dims(const SourceTensor& tensor) {
  const std::span<const int32_t> sizes = tensor.shape_signature.empty() ? tensor.shape : tensor.shape_signature;
  if (sizes.empty() && !tensor.has_rank) return std::nullopt;
  expect(sizes.size() <= kMaxRank, "tensor \"{}\" has {} dimensions, and the limit is {}", std::string(tensor.name),
         sizes.size(), kMaxRank);
  Dims dims;
  for (const int32_t size : sizes) dims.push_back(std::max<int64_t>(size, kUnknownDim));
  return dims;
}

std::optional<Dims> rank_only(const SourceTensor& tensor) {
  if (is_opaque(tensor)) return std::nullopt;
  std::optional<Dims> dims = declared_dims(tensor);
  if (dims) std::ranges::fill(*dims, kUnknownDim);
  return dims;
}

Value make_constant(Builder& b, const SourceGraph& graph, const SourceTensor& tensor) {
  const SourceQuantization& quantization = tensor.quantization;
  if (quantization.scheme > SourceQuantization::Scheme::kBlockwise) throw Refusal{"quantization along several axes"};
  const Value stored = stored_constant(b, tensor);
  if (quantization.scheme != SourceQuantization::Scheme::kBlockwise) return stored;
  return dequantize_blocks(b, graph, quantization.details, stored);
}

Value make_zeros(Builder& b, const SourceTensor& tensor) {
  const Encoding encoding = encoding_of(tensor);
  Dims dims = stored_dims(tensor);
  const auto count = static_cast<size_t>(Shape(dims).elements());
  expect(count <= kMaxZeros / element_size(encoding.type), "variable \"{}\" is past the limit of {} bytes",
         std::string(tensor.name), kMaxZeros);
  Quota::require_room(count * element_size(encoding.type));
  const int32_t fill = is_8bit(encoding.type) && encoding.is_quantized() ? encoding.zero_points[0] : 0;
  std::vector<uint8_t> bytes(count * element_size(encoding.type), static_cast<uint8_t>(fill));
  return b.constant(encoding, std::move(dims), Constant::own(std::move(bytes)));
}

Value reinterpret(Builder& b, Value x, const Encoding& as) {
  return b.encoding(x) == as ? x : b.emit(Op::kReinterpret, {}, {x}, as);
}

}  // namespace thimble::tflite
