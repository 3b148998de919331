// Variables of both generations. Each change is a read, the operator that does the same to a value, and a write.
#include "import/common/checks.h"
#include "import/common/complex.h"
#include "import/common/shapes.h"
#include "import/common/slicing.h"
#include "import/tensorflow/graph_def.h"
#include "import/tensorflow/mappings.h"
#include "import/tensorflow/scope.h"

namespace thimble::tf {
namespace {

using Kind = Resource::Kind;
using enum BinaryFn;

Resource& variable_of(const Lowering& node) {
  const bool is_reference = takes_reference(node.op());
  // Freezing turns the variable into a constant, and leaves what assigns to it.
  expect(!is_reference || node.scope().find(node.b, node.input(0)) != nullptr,
         "it changes something that is not a variable");
  return node.scope().of(node, is_reference ? Kind::kReference : Kind::kVariable);
}

Value present(const Lowering& node) { return node.scope().read(node.b, variable_of(node)); }

// The first generation's operators give the reference back.
Values store(const Lowering& node, Value value) {
  node.scope().write(node.b, variable_of(node), value);
  return {node.input(0)};
}

Values define(Lowering& node) {
  Resource& variable = node.scope().define(node, node.op() == "VarHandleOp" ? Kind::kVariable : Kind::kReference);
  std::optional<Dims> dims = node.shape("shape");
  // The oldest operator cannot tell a scalar from an unknown shape.
  if (node.op() == "Variable" && dims && dims->empty()) dims.reset();
  variable.parts[0].dims = node.type("dtype") == DType::kString ? std::nullopt : dims;
  return {Scope::handle(node.b, variable)};
}

Values read(Lowering& node) { return {present(node)}; }
Values shape(Lowering& node) { return {node.b.shape(present(node), node.type("out_type", DType::kInt32))}; }
Values destroy(Lowering& /*node*/) { return {}; }

Values assign(Lowering& node) {
  Resource& variable = variable_of(node);
  if (node.op() == "Assign" && !node.flag("validate_shape", true)) node.scope().allow_any_shape(variable);
  return store(node, node.input(1));
}

Values is_initialized(Lowering& node) {
  const Resource::Part& part = variable_of(node).parts[0];
  return {node.b.scalar(part.first || part.variable ? 1 : 0, DType::kBool)};
}

template <BinaryFn kFunction>
Values update(Lowering& node) {
  return store(node, lower::binary(node.b, kFunction, present(node), node.input(1)));
}

Values count_up_to(Lowering& node) {
  Builder& b = node.b;
  const Value before = present(node);
  const Value limit = b.reshape(b.ints({node.integer("limit")}, b.type(before)), Dims{});
  lower::require(b, b.compare(CompareFn::kLess, before, limit), "the count has reached its limit");
  store(node, b.add(before, lower::scalar_like(b, before, 1)));
  return {before};
}

// The operator that takes the variable's value in place of its handle, and has the same attributes.
Value on_contents(const Lowering& node, std::string_view op) {
  Values inputs = node.inputs();
  inputs.at(0) = present(node);
  const Mapping* mapping = find_mapping(op);
  if (mapping == nullptr) throw Refusal{std::string(op)};
  Lowering on_value(node.b, node.scope(), node.node(), inputs);
  return mapping->lower(on_value).at(0);
}

Values gather(Lowering& node) {
  const int64_t batch_dims = node.integer("batch_dims", 0);
  Values inputs = {node.input(0), node.input(1), lower::index_scalar(node.b, batch_dims)};
  return {on_contents(Lowering(node.b, node.scope(), node.node(), inputs), "GatherV2")};
}

Values gather_nd(Lowering& node) { return {on_contents(node, "GatherNd")}; }
Values assign_slice(Lowering& node) { return store(node, on_contents(node, "TensorStridedSliceUpdate")); }

Values scatter_nd(Lowering& node) {
  const std::string_view function = node.op().substr(node.op().find("Nd") + 2);
  return store(node, on_contents(node, "TensorScatter" + std::string(function)));
}

template <ScatterFn kFunction>
Values scatter(Lowering& node) {
  return store(node, lower::scatter_rows(node.b, kFunction, present(node), node.input(1), node.input(2)));
}

// Subtracts the sum, or divides by the product, of each row's updates.
template <ScatterFn kGathering, BinaryFn kInverse>
Values scatter_inverse(Lowering& node) {
  Builder& b = node.b;
  const Value x = present(node);
  const Value neutral = b.broadcast(lower::scalar_like(b, x, kInverse == kDivide ? 1 : 0), b.shape(x));
  return store(node, b.binary(kInverse, x, lower::scatter_rows(b, kGathering, neutral, node.input(1), node.input(2))));
}

constexpr Mapping kMappings[] = {
    {"Assign", assign},
    {"AssignAdd", update<kAdd>},
    {"AssignAddVariableOp", update<kAdd>},
    {"AssignSub", update<kSubtract>},
    {"AssignSubVariableOp", update<kSubtract>},
    {"AssignVariableOp", assign},
    {"CountUpTo", count_up_to},
    {"DestroyResourceOp", destroy},
    {"DestroyTemporaryVariable", read},
    {"IsVariableInitialized", is_initialized},
    {"ReadVariableOp", read},
    {"ResourceCountUpTo", count_up_to},
    {"ResourceGather", gather},
    {"ResourceGatherNd", gather_nd},
    {"ResourceScatterAdd", scatter<ScatterFn::kAdd>},
    {"ResourceScatterDiv", scatter_inverse<ScatterFn::kMultiply, kDivide>},
    {"ResourceScatterMax", scatter<ScatterFn::kMaximum>},
    {"ResourceScatterMin", scatter<ScatterFn::kMinimum>},
    {"ResourceScatterMul", scatter<ScatterFn::kMultiply>},
    {"ResourceScatterNdAdd", scatter_nd},
    {"ResourceScatterNdMax", scatter_nd},
    {"ResourceScatterNdMin", scatter_nd},
    {"ResourceScatterNdSub", scatter_nd},
    {"ResourceScatterNdUpdate", scatter_nd},
    {"ResourceScatterSub", scatter_inverse<ScatterFn::kAdd, kSubtract>},
    {"ResourceScatterUpdate", scatter<ScatterFn::kReplace>},
    {"ResourceStridedSliceAssign", assign_slice},
    {"ScatterAdd", scatter<ScatterFn::kAdd>},
    {"ScatterDiv", scatter_inverse<ScatterFn::kMultiply, kDivide>},
    {"ScatterMax", scatter<ScatterFn::kMaximum>},
    {"ScatterMin", scatter<ScatterFn::kMinimum>},
    {"ScatterMul", scatter<ScatterFn::kMultiply>},
    {"ScatterNdAdd", scatter_nd},
    {"ScatterNdMax", scatter_nd},
    {"ScatterNdMin", scatter_nd},
    {"ScatterNdSub", scatter_nd},
    {"ScatterNdUpdate", scatter_nd},
    {"ScatterSub", scatter_inverse<ScatterFn::kAdd, kSubtract>},
    {"ScatterUpdate", scatter<ScatterFn::kReplace>},
    {"StridedSliceAssign", assign_slice},
    {"TemporaryVariable", define},
    {"VarHandleOp", define},
    {"VarIsInitializedOp", is_initialized},
    {"Variable", define},
    {"VariableShape", shape},
    {"VariableV2", define},
};

}  // namespace

Mappings variable_mappings() { return kMappings; }

}  // namespace thimble::tf
