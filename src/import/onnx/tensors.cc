#include "import/onnx/tensors.h"

#include "import/common/shapes.h"
#include "import/common/slicing.h"
#include "import/onnx/fields.h"
#include "import/onnx/types.h"

namespace thimble::onnx {
namespace {

namespace at = field::tensor;

Constant own_bytes(const std::string& bytes) { return Constant::own(std::vector<char>(bytes.begin(), bytes.end())); }

// Each element, or a 16-bit float's bits, is one varint.
Constant from_varints(Message tensor, DType type) {
  const uint32_t list = type == DType::kInt64                              ? at::kInt64s
                        : type == DType::kUInt32 || type == DType::kUInt64 ? at::kUInt64s
                                                                           : at::kInt32s;
  std::string bytes;
  for (const int64_t number : tensor.integers(list))
    bytes.append(reinterpret_cast<const char*>(&number), element_size(type));
  return own_bytes(bytes);
}

Constant read_data(Message tensor, DType type, uint64_t size, ExternalData& external) {
  if (type == DType::kString) {
    const std::vector<std::string_view> texts = tensor.texts(at::kStrings);
    return Constant::own(std::vector<std::string>(texts.begin(), texts.end()));
  }
  if (tensor.integer(at::kLocation) != 0 && size != 0) return external.read(tensor, size);
  if (const std::string_view raw = tensor.text(at::kRaw); !raw.empty()) return {std::as_bytes(std::span(raw)), nullptr};
  if (type == DType::kFloat32 || type == DType::kComplex64) return own_bytes(tensor.fixed(at::kFloats));
  return type == DType::kFloat64 ? own_bytes(tensor.fixed(at::kDoubles)) : from_varints(tensor, type);
}

Dims checked_dims(Dims dims) {
  expect(Shape(dims).is_valid(), "a constant's shape is negative, or past the limit of {} dimensions or {} elements",
         kMaxRank, kMaxElements);
  return dims;
}

}  // namespace

Value read_tensor(Builder& b, Message tensor, ExternalData& external) {
  const DType type = to_dtype(tensor.integer(at::kType));
  const Dims dims = checked_dims(tensor.integers(at::kDims));
  return b.constant(
      type, dims,
      read_data(tensor, type, static_cast<uint64_t>(Shape(dims).elements()) * element_size(type), external));
}

Value read_sparse_tensor(Builder& b, Message sparse, ExternalData& external) {
  const Value values = read_tensor(b, sparse.message(field::sparse::kValues), external);
  const Value indices = read_tensor(b, sparse.message(field::sparse::kIndices), external);
  const Dims dims = checked_dims(sparse.integers(field::sparse::kDims));
  const Value shape = b.ints(b.rank(indices) == 1 ? Dims{Shape(dims).elements()} : dims);
  return b.reshape(lower::sparse_to_dense(b, indices, shape, values, lower::zero(b, b.encoding(values))), dims);
}

}  // namespace thimble::onnx
