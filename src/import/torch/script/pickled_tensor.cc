#include "import/torch/script/pickled_tensor.h"

namespace thimble::torch::script {
namespace {

constexpr std::pair<std::string_view, DType> kStorages[] = {
    {"torch.FloatStorage", DType::kFloat32},
    {"torch.DoubleStorage", DType::kFloat64},
    {"torch.HalfStorage", DType::kFloat16},
    {"torch.BFloat16Storage", DType::kBFloat16},
    {"torch.ComplexFloatStorage", DType::kComplex64},
    {"torch.LongStorage", DType::kInt64},
    {"torch.IntStorage", DType::kInt32},
    {"torch.ShortStorage", DType::kInt16},
    {"torch.CharStorage", DType::kInt8},
    {"torch.ByteStorage", DType::kUInt8},
    {"torch.BoolStorage", DType::kBool},
    {"torch.QInt8Storage", DType::kInt8},
    {"torch.QUInt8Storage", DType::kUInt8},
    {"torch.QInt32Storage", DType::kInt32},
};

DType storage_type(const std::string& name) {
  for (const auto& [known, type] : kStorages) {
    if (known == name) return type;
  }
  throw Error(unsupported("tensors in a {} are not supported", name));
}

Dims integers(const Pickle& pickle, const Pickled& tuple) {
  if (tuple.parts.size() > kMaxRank) throw Error(unsupported("a tensor has more than {} dimensions", kMaxRank));
  Dims values;
  for (const uint32_t part : tuple.parts) values.push_back(pickle.at(part).integer);
  return values;
}

const Pickled& first_argument(const Pickle& pickle, const Pickled& call) {
  return pickle.part(pickle.part(call, 1), 0);
}

}  // namespace

std::optional<PickledTensor> as_tensor(const Pickle& pickle, const Pickled& value) {
  const bool is_parameter = pickle.callee(value) == "torch._utils._rebuild_parameter";
  const Pickled& call = is_parameter ? first_argument(pickle, value) : value;
  const bool is_quantized = pickle.callee(call) == "torch._utils._rebuild_qtensor";
  if (!is_quantized && pickle.callee(call) != "torch._utils._rebuild_tensor_v2") return std::nullopt;

  const Pickled& arguments = pickle.part(call, 1);
  const Pickled& storage = pickle.part(pickle.part(arguments, 0), 0);
  return PickledTensor{
      storage_type(pickle.part(storage, 1).text),  pickle.part(storage, 2).text,
      pickle.part(arguments, 1).integer,           integers(pickle, pickle.part(arguments, 2)),
      integers(pickle, pickle.part(arguments, 3)), is_quantized ? &pickle.part(arguments, 4) : nullptr};
}

const Pickled& untagged(const Pickle& pickle, const Pickled& value) {
  const std::string_view callee = pickle.callee(value);
  const bool is_tag = callee == "torch.jit._pickle.restore_type_tag" ||
                      (callee.starts_with("torch.jit._pickle.build_") && callee.ends_with("list"));
  return is_tag ? first_argument(pickle, value) : value;
}

}  // namespace thimble::torch::script
