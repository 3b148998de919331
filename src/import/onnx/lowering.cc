#include "import/onnx/lowering.h"

#include "import/onnx/fields.h"
#include "import/onnx/scope.h"
#include "import/onnx/tensors.h"

namespace thimble::onnx {
namespace {

namespace at = field::attribute;

constexpr int64_t kFloat32Code = 1;

// The field that holds each AttributeType's value, for those that are read.
constexpr uint8_t kFieldOfKind[] = {0,          at::kFloat,        at::kInt,  at::kString,   at::kTensor,
                                    at::kGraph, at::kFloats,       at::kInts, at::kStrings,  0,
                                    0,          at::kSparseTensor, 0,         at::kTypeProto};

std::vector<float> floats_in(Message message, uint32_t field) {
  const std::string bytes = message.fixed(field);
  std::vector<float> floats(bytes.size() / sizeof(float));
  copy_bytes(floats.data(), bytes.data(), floats.size() * sizeof(float));
  return floats;
}

}  // namespace

Lowering::Lowering(Scope& scope, const NodeDef& node, const Operands& inputs)
    : b(scope.b), scope_(scope), node_(node), inputs_(inputs) {}

int64_t Lowering::opset() const { return scope_.opset(""); }

const Operand& Lowering::operand(size_t index) const {
  expect(has_input(index), "input {} is missing", index);
  return inputs_[index];
}

Value Lowering::filled_input(size_t index) const {
  const Value given = optional_input(index);
  return given != kAbsent && b.info(given).dims == Dims{0} ? kAbsent : given;
}

Values Lowering::inputs() const {
  Values values = {input(0)};
  while (values.size() < inputs_.size()) values.push_back(input(values.size()));
  return values;
}

Value Lowering::weights(size_t index) const {
  return operand(index).quantized != kAbsent ? operand(index).quantized : Value(input(index));
}

Value Lowering::integers_or_input(Name name, size_t index) const {
  return has(name) ? b.ints(integers(name), DType::kInt64) : optional_input(index);
}

bool Lowering::needs_output(size_t index) const {
  return index < output_count() && !scope_.readers(node_.outputs[index]).empty();
}

bool Lowering::is_only_cast_to_float(size_t index) const {
  return index < output_count() && std::ranges::all_of(
                                       scope_.readers(node_.outputs[index]),
                                       [&](const NodeDef* reader) {
                                         const Attribute* to = reader != nullptr && reader->full_op() == "Cast"
                                                                   ? scope_.attribute(*reader, "to")
                                                                   : nullptr;
                                         return to != nullptr && to->message.integer(at::kInt) == kFloat32Code;
                                       });
}

std::optional<Message> Lowering::find(Name name, uint32_t field, bool may_be_missing) const {
  const Attribute* attribute = scope_.attribute(node_, name);
  expect(attribute != nullptr || may_be_missing, "attribute \"{}\" is missing", std::string(name));
  if (attribute == nullptr) return std::nullopt;
  const int64_t kind = attribute->message.integer(at::kKind);
  expect(kind == 0 || (kind > 0 && kind < std::ssize(kFieldOfKind) && kFieldOfKind[kind] == field),
         "attribute \"{}\" has the wrong type", std::string(name));
  return attribute->message;
}

bool Lowering::has(Name name) const { return scope_.attribute(node_, name) != nullptr; }

int64_t Lowering::integer(Name name, std::optional<int64_t> fallback) const {
  const std::optional<Message> found = find(name, at::kInt, fallback.has_value());
  return found ? found->integer(at::kInt) : *fallback;
}

int32_t Lowering::small(Name name, std::optional<int64_t> fallback) const {
  const int64_t value = integer(name, fallback);
  expect(value > -(1 << 30) && value < (1 << 30), "attribute \"{}\" is out of range: {}", std::string(name), value);
  return static_cast<int32_t>(value);
}

float Lowering::real(Name name, std::optional<float> fallback) const {
  const std::optional<Message> found = find(name, at::kFloat, fallback.has_value());
  if (!found) return *fallback;
  const std::vector<float> floats = floats_in(*found, at::kFloat);
  return floats.empty() ? 0 : floats.back();
}

std::string Lowering::text(Name name, std::optional<Name> fallback) const {
  const std::optional<Message> found = find(name, at::kString, fallback.has_value());
  return std::string(found ? found->text(at::kString) : *fallback);
}

DType Lowering::dtype(Name name, std::optional<DType> fallback) const {
  return fallback && integer(name, 0) == 0 ? *fallback : to_dtype(integer(name));
}

Type Lowering::type(Name name) const { return read_type(find(name, at::kTypeProto, false)->message(at::kTypeProto)); }

Value Lowering::tensor(Name name) const {
  return read_tensor(b, find(name, at::kTensor, false)->message(at::kTensor), scope_.context.external);
}

Value Lowering::sparse_tensor(Name name) const {
  return read_sparse_tensor(b, find(name, at::kSparseTensor, false)->message(at::kSparseTensor),
                            scope_.context.external);
}

Dims Lowering::integers(Name name) const { return find(name, at::kInts, true).value_or(Message()).integers(at::kInts); }

std::vector<float> Lowering::reals(Name name) const {
  return floats_in(find(name, at::kFloats, true).value_or(Message()), at::kFloats);
}

std::vector<std::string> Lowering::texts(Name name) const {
  const std::vector<Name> views = find(name, at::kStrings, true).value_or(Message()).texts(at::kStrings);
  return {views.begin(), views.end()};
}

const GraphDef& Lowering::graph(Name name) const {
  const Attribute* attribute = scope_.attribute(node_, name);
  expect(attribute != nullptr && attribute->graph, "graph \"{}\" is missing", std::string(name));
  return *attribute->graph;
}

Operands Lowering::call(const GraphDef& graph, Subgraph* inner, const Operands& arguments) const {
  Operands results = scope_.call(graph, inner, arguments);
  if (std::ranges::any_of(results, &Operand::is_refused)) throw DependsOnRefusal{};
  return results;
}

}  // namespace thimble::onnx
