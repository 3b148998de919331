#include "import/tensorflow/scope.h"

#include "import/tensorflow/graph_def.h"
#include "ops/control.h"

namespace thimble::tf {
namespace {

// The name that eager TensorFlow gives to resources that share nothing.
constexpr std::string_view kAnonymous = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

uint32_t variable_of(Builder& b, Resource::Part& part, const Encoding& encoding) {
  if (!part.variable)
    part.variable = b.variable(part.first ? add_constant(b, *part.first) : b.constant(encoding, {0}, {}));
  return *part.variable;
}

}  // namespace

Resource& Scope::define(Lowering& node, Resource::Kind kind) {
  std::string name = node.text("shared_name", "");
  std::string key = std::to_string(static_cast<int>(kind)) + node.text("container", "") + ":" + name;
  if (name.empty() || name == kAnonymous) {
    name = node.node().name;
    const bool is_shared = node.flag("use_node_name_sharing") || kind == Resource::Kind::kVariable;
    // Nodes of different functions may have one name, but not one place in the file.
    key += is_shared ? name : std::to_string(reinterpret_cast<uintptr_t>(node.op().data()));
  }
  const auto [entry, is_new] = resources_.try_emplace(key, Resource{kind, name});
  Resource& resource = entry->second;
  if (is_new) {
    resource.handle = Constant::own(std::vector<std::string>{name});
    by_handle_[resource.handle.bytes.data()] = &resource;
  }
  return resource;
}

Value Scope::handle(Builder& b, const Resource& resource) { return b.constant(DType::kString, {}, resource.handle); }

Resource* Scope::find(const Builder& b, Value value) const {
  if (value == Value::kAbsent) return nullptr;
  const std::optional<Constant>& constant = b.info(value).constant;
  const auto found = constant ? by_handle_.find(constant->bytes.data()) : by_handle_.end();
  return found != by_handle_.end() ? found->second : nullptr;
}

Resource& Scope::of(const Lowering& node, Resource::Kind kind) const {
  Resource* resource = find(node.b, node.input(0));
  if (resource == nullptr) node.refuse("a resource that is chosen at run time");
  expect(resource->kind == kind, "\"{}\" is the wrong kind of resource", resource->name);
  return *resource;
}

Value Scope::read(Builder& b, Resource& resource, size_t part) {
  Resource::Part& stored = resource.parts[part];
  const bool changes = !is_initializing_ && (resource.is_state || (assumes_state_ && !resource.is_set_once));
  if (!stored.first && !stored.variable) {
    if (is_initializing_) throw Refusal{"a resource that is read before it is initialized"};
    throw Error(invalid_model("\"{}\" has no value{}", resource.name, advice));
  }
  if (!changes && stored.first) {
    resource.was_read_as_fixed = true;
    return add_constant(b, *stored.first);
  }
  const uint32_t variable = variable_of(b, stored, {});
  const Value value = b.emit(Op::kReadVariable, VariableAttrs{variable}, {}, b.module().variables[variable].encoding);
  if (stored.dims && !resource.has_any_shape) b.assume_dims(value, *stored.dims);
  return value;
}

void Scope::write(Builder& b, Resource& resource, Value value, size_t part) {
  Resource::Part& stored = resource.parts[part];
  if (is_initializing_ || (resource.is_set_once && !resource.is_state && b.is_constant(value))) {
    stored.first = b.is_constant(value) ? std::optional(b.info(value)) : std::nullopt;
    return;
  }
  resource.is_state = true;
  is_stale_ |= resource.was_read_as_fixed;
  b.emit_many(Op::kWriteVariable, encode_attrs(VariableAttrs{variable_of(b, stored, b.encoding(value))}), {value}, {});
}

void Scope::allow_any_shape(Resource& resource) {
  if (is_initializing_ || std::exchange(resource.has_any_shape, true)) return;
  is_stale_ |= resource.parts[0].variable.has_value();
}

Value Scope::dereference(Builder& b, Value value) {
  Resource* resource = find(b, value);
  return resource != nullptr && resource->kind == Resource::Kind::kReference ? read(b, *resource) : value;
}

void Scope::start(bool is_initializing) {
  is_initializing_ = is_initializing;
  is_stale_ = false;
  for (auto& [key, resource] : resources_) {
    resource.was_read_as_fixed = false;
    for (Resource::Part& part : resource.parts) part.variable.reset();
  }
}

void Scope::require_trained() const {
  for (const auto& [key, resource] : resources_) {
    const bool is_weight = resource.kind != Resource::Kind::kTable && !resource.is_state &&
                           (resource.was_read_as_fixed || resource.parts[0].variable);
    expect(!is_weight, "\"{}\" has no value{}", resource.name, advice);
  }
}

bool takes_reference(std::string_view op) {
  static constexpr std::string_view kOperators[] = {"Assign",
                                                    "AssignAdd",
                                                    "AssignSub",
                                                    "CountUpTo",
                                                    "DestroyTemporaryVariable",
                                                    "IsVariableInitialized",
                                                    "StridedSliceAssign"};
  return std::find(std::begin(kOperators), std::end(kOperators), op) != std::end(kOperators) ||
         (op.starts_with("Scatter") && op != "ScatterNd" && op != "ScatterNdNonAliasingAdd");
}

Value add_constant(Builder& b, const ValueInfo& constant) {
  return b.graph().add({constant.encoding, constant.dims, constant.constant});
}

}  // namespace thimble::tf
