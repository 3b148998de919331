#include "import/tflite/mappings/resources.h"

#include "import/common/lookup.h"
#include "import/common/shapes.h"
#include "import/common/slicing.h"
#include "ops/control.h"

namespace thimble::tflite {
namespace {

Values handle_named(Lowering& node, const std::string& name) {
  Context& context = node.scope.context;
  const auto [place, is_new] = context.resource_places.try_emplace(name, context.resources.size());
  if (is_new) context.resources.emplace_back();
  return {node.b.ints({static_cast<int64_t>(place->second)})};
}

Resource& resource_of(const Lowering& node) {
  std::vector<Resource>& resources = node.scope.context.resources;
  if (!is_handle(node, 0)) throw Refusal{"a resource that is chosen at run time"};
  const auto place = static_cast<size_t>(node.constant_input(0, "resource"));
  expect(place < resources.size(), "there is no resource {}", place);
  return resources[place];
}

// One that is not initialized is a scalar zero until it is assigned.
uint32_t variable_of(const Lowering& node, const Encoding& encoding) {
  Resource& resource = resource_of(node);
  if (!resource.variable) resource.variable = node.b.variable(lower::zero(node.b, encoding));
  return *resource.variable;
}

lower::Table entries_of(const Lowering& node) {
  const auto& entries = resource_of(node).entries;
  if (!entries) throw Refusal{"a table that has no entries yet"};
  return {node.b.graph().add(entries->first), node.b.graph().add(entries->second)};
}

}  // namespace

bool is_handle(const Lowering& node, size_t input) {
  const Value value = node.input(input);
  return node.input_tensor(input).type == TensorType::kResource && node.b.type(value) == DType::kInt32 &&
         node.b.is_constant(value);
}

Values var_handle(Lowering& node) {
  const std::string_view container = node[options::VarHandle::kContainer];
  return handle_named(node, std::string(container).append(1, '\0').append(node[options::VarHandle::kName]));
}

Values read_variable(Lowering& node) {
  const uint32_t variable = variable_of(node, node.output());
  return {node.b.emit(Op::kReadVariable, VariableAttrs{variable}, {}, node.b.module().variables[variable].encoding)};
}

Values assign_variable(Lowering& node) {
  Builder& b = node.b;
  const Value value = node.input(1);
  Resource& resource = resource_of(node);
  if (!resource.variable && b.is_constant(value) && node.scope.context.initializer == &b.graph()) {
    resource.variable = b.variable(value);
    return {};
  }
  const uint32_t variable = variable_of(node, b.encoding(value));
  const Value stored = reinterpret(b, value, b.module().variables[variable].encoding);
  return b.emit_many(Op::kWriteVariable, encode_attrs(VariableAttrs{variable}), {stored}, {});
}

Values hashtable(Lowering& node) { return handle_named(node, std::to_string(node[options::Hashtable::kId])); }

// In LiteRT the first import wins, and so does the first of equal keys.
Values hashtable_import(Lowering& node) {
  Builder& b = node.b;
  if (resource_of(node).entries) return {};
  const auto backwards = [&](size_t input) {
    return lower::reverse(b, b.reshape(node.input(input), Dims{-1}), b.ints({0}));
  };
  const lower::Table table = lower::make_table(b, backwards(1), backwards(2));
  if (!b.is_constant(table.keys) || !b.is_constant(table.values)) throw Refusal{"computed entries"};
  resource_of(node).entries = {b.info(table.keys), b.info(table.values)};
  return {};
}

Values hashtable_find(Lowering& node) {
  Builder& b = node.b;
  const Value fallback = b.gather(b.reshape(node.input(2), Dims{-1}), lower::index_scalar(b, 0));
  return {lower::look_up(b, entries_of(node), node.input(1), fallback)};
}

Values hashtable_size(Lowering& node) {
  return {resource_of(node).entries ? node.b.dim(entries_of(node).keys, 0) : node.b.ints({0})};
}

}  // namespace thimble::tflite
