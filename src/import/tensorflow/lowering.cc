#include "import/tensorflow/lowering.h"

#include "import/tensorflow/fields.h"
#include "import/tensorflow/graph_def.h"
#include "import/tensorflow/tensor_proto.h"

namespace thimble::tf {
namespace {

Message required(const NodeDef& node, std::string_view name) {
  const Message* value = node.attr(name);
  if (value == nullptr) throw Error(invalid_model("attribute \"{}\" is missing", std::string(name)));
  return *value;
}

Message list_of(const NodeDef& node, std::string_view name) {
  const Message* value = node.attr(name);
  return value != nullptr ? value->message(field::attr::kList) : Message();
}

std::vector<float> floats_of(Message value) {
  const std::string bytes = value.fixed(field::attr::kReal);
  std::vector<float> floats(bytes.size() / sizeof(float));
  copy_bytes(floats.data(), bytes.data(), floats.size() * sizeof(float));
  return floats;
}

}  // namespace

std::string_view Lowering::op() const { return node_.op; }

Value Lowering::input(size_t index) const {
  expect(optional_input(index) != Value::kAbsent, "it lacks input {}", index);
  return inputs_[index];
}

Values Lowering::inputs(size_t first, size_t count) const {
  expect(first <= inputs_.size() && count <= inputs_.size() - first, "it has too few inputs");
  return {inputs_.data() + first, inputs_.data() + first + count};
}

bool Lowering::has(std::string_view name) const { return node_.attr(name) != nullptr; }

int64_t Lowering::integer(std::string_view name, std::optional<int64_t> fallback) const {
  return fallback && !has(name) ? *fallback : required(node_, name).integer(field::attr::kInteger);
}

float Lowering::real(std::string_view name, std::optional<float> fallback) const {
  if (fallback && !has(name)) return *fallback;
  const std::vector<float> floats = floats_of(required(node_, name));
  return floats.empty() ? 0 : floats.back();
}

bool Lowering::flag(std::string_view name, bool fallback) const {
  return has(name) ? required(node_, name).integer(field::attr::kFlag) != 0 : fallback;
}

std::string Lowering::text(std::string_view name, std::optional<std::string_view> fallback) const {
  return std::string(fallback && !has(name) ? *fallback : required(node_, name).text(field::attr::kText));
}

DType Lowering::type(std::string_view name, std::optional<DType> fallback) const {
  if (fallback && !has(name)) return *fallback;
  return to_dtype(static_cast<TypeCode>(required(node_, name).integer(field::attr::kType)));
}

TypeCode Lowering::type_code(std::string_view name) const {
  return has(name) ? static_cast<TypeCode>(required(node_, name).integer(field::attr::kType)) : 0;
}

std::optional<Dims> Lowering::shape(std::string_view name) const {
  return has(name) ? read_shape(required(node_, name).message(field::attr::kShape)) : std::nullopt;
}

Value Lowering::tensor(std::string_view name) const {
  return read_tensor(b, required(node_, name).message(field::attr::kTensor));
}

Dims Lowering::integers(std::string_view name, const Dims& fallback) const {
  const Dims values = list_of(node_, name).integers(field::attr::kInteger);
  return values.empty() ? fallback : values;
}

std::vector<float> Lowering::reals(std::string_view name) const { return floats_of(list_of(node_, name)); }

std::vector<std::string> Lowering::texts(std::string_view name) const {
  const std::vector<std::string_view> views = list_of(node_, name).texts(field::attr::kText);
  return {views.begin(), views.end()};
}

std::vector<DType> Lowering::types(std::string_view name) const {
  std::vector<DType> all;
  for (const int64_t code : list_of(node_, name).integers(field::attr::kType)) {
    all.push_back(to_dtype(static_cast<TypeCode>(code)));
  }
  return all;
}

std::vector<std::optional<Dims>> Lowering::shapes(std::string_view name) const {
  std::vector<std::optional<Dims>> all;
  for (const Message shape : list_of(node_, name).messages(field::attr::kShape)) all.push_back(read_shape(shape));
  return all;
}

void Lowering::refuse(std::string_view what) const { throw Refusal{std::string(op()) + " with " + std::string(what)}; }

}  // namespace thimble::tf
