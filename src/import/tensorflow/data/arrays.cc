// TensorArray and stacks, as lists.
//
// An array's operators are put in order by a dummy "flow" value, so the list takes that value's place. The versions
// before V3 start the flow from a plain number, and stacks have none: those keep their list in a variable.
#include "import/common/expression.h"
#include "import/common/lists.h"
#include "import/tensorflow/mappings.h"
#include "import/tensorflow/scope.h"

namespace thimble::tf {
namespace {

using enum ListPart;

constexpr Value kAbsent = Value::kAbsent;

class Array {
 public:
  explicit Array(Lowering& node) : node_(node), array_(node.scope().of(node, Resource::Kind::kArray)) {}

  Value list() const { return flows() ? flow() : node_.scope().read(node_.b, array_); }

  Values write(ListPart part, Value values, Value indices) const {
    const Builder& b = node_.b;
    // Reading needs the items' rank, which an array often does not declare.
    if (!array_.item_dims && b.has_rank(values) && (indices == kAbsent || b.has_rank(indices))) {
      const int sliced_axes = part == kRuns ? 0 : indices == kAbsent ? 1 : b.rank(indices);
      if (b.rank(values) >= sliced_axes) array_.item_dims = Dims(b.rank(values) - sliced_axes, kUnknownDim);
    }
    const Value written = lower::write_list(node_.b, {part, array_.grows ? 1 : 0}, list(), values, indices);
    if (!flows()) node_.scope().write(node_.b, array_, written);
    return {flows() ? written : flow()};
  }

  Values read(ListPart part, Value indices, std::optional<Dims> dims) const {
    return lower::read_list(node_.b, part, node_.type("dtype"), list(), indices,
                            lower::item_shape(node_.b, dims ? dims : array_.item_dims));
  }

 private:
  bool flows() const { return node_.op().ends_with("V3"); }
  Value flow() const { return node_.input(node_.input_count() - 1); }

  Lowering& node_;
  Resource& array_;
};

Values define(Lowering& node) {
  Builder& b = node.b;
  Resource& array = node.scope().define(node, Resource::Kind::kArray);
  array.grows = node.flag("dynamic_size");
  array.item_dims = node.shape("element_shape");
  const Value list = lower::resize_list(b, lower::empty_list(b, lower::item_shape(b, array.item_dims)), node.input(0));
  if (!node.op().ends_with("V3")) node.scope().write(b, array, list);
  return {Scope::handle(b, array), list};
}

Values write(Lowering& node) {
  return Array(node).write(kSlices, node.input(2), node.b.reshape(node.input(1), Dims{}));
}
Values scatter(Lowering& node) { return Array(node).write(kSlices, node.input(2), node.input(1)); }
Values unpack(Lowering& node) { return Array(node).write(kSlices, node.input(1), kAbsent); }
Values split(Lowering& node) { return Array(node).write(kRuns, node.input(1), node.input(2)); }
Values read(Lowering& node) { return {Array(node).read(kSlices, node.b.reshape(node.input(1), Dims{}), {})[0]}; }
Values gather(Lowering& node) { return {Array(node).read(kSlices, node.input(1), node.shape("element_shape"))[0]}; }
Values pack(Lowering& node) { return {Array(node).read(kSlices, kAbsent, node.shape("element_shape"))[0]}; }
Values size(Lowering& node) { return {lower::list_length(node.b, Array(node).list())}; }
Values close(Lowering& /*node*/) { return {}; }

Values concat(Lowering& node) {
  std::optional<Dims> dims = node.shape("element_shape_except0");
  if (dims) dims->insert(dims->begin(), kUnknownDim);
  return Array(node).read(kRuns, kAbsent, dims);
}

Values define_stack(Lowering& node) {
  Resource& stack = node.scope().define(node, Resource::Kind::kStack);
  node.scope().write(node.b, stack, lower::empty_list(node.b, lower::item_shape(node.b, {})));
  return {Scope::handle(node.b, stack)};
}

Values push(Lowering& node) {
  Builder& b = node.b;
  Resource& stack = node.scope().of(node, Resource::Kind::kStack);
  const Value list = node.scope().read(b, stack);
  node.scope().write(b, stack, lower::write_list(b, {kSlices, 1}, list, node.input(1), lower::list_length(b, list)));
  return {node.input(1)};
}

Values pop(Lowering& node) {
  Builder& b = node.b;
  Resource& stack = node.scope().of(node, Resource::Kind::kStack);
  const Value list = node.scope().read(b, stack);
  const Value top = lower::read_list(b, kSlices, node.type("elem_type"), list,
                                     lower::Expr(b, lower::list_length(b, list)) - 1, kAbsent)[0];
  node.scope().write(b, stack, b.slice(list, 0, 0, -1));
  return {top};
}

// clang-format off
constexpr Mapping kMappings[] = {
    {"Stack", define_stack}, {"StackV2", define_stack},
    {"StackClose", close}, {"StackCloseV2", close},
    {"StackPop", pop}, {"StackPopV2", pop},
    {"StackPush", push}, {"StackPushV2", push},
    {"TensorArray", define}, {"TensorArrayV2", define}, {"TensorArrayV3", define, "handle flow"},
    {"TensorArrayClose", close}, {"TensorArrayCloseV2", close}, {"TensorArrayCloseV3", close},
    {"TensorArrayConcat", concat, "value lengths"}, {"TensorArrayConcatV2", concat, "value lengths"},
    {"TensorArrayConcatV3", concat, "value lengths"},
    {"TensorArrayGather", gather}, {"TensorArrayGatherV2", gather}, {"TensorArrayGatherV3", gather},
    {"TensorArrayPack", pack}, {"TensorArrayUnpack", unpack},
    {"TensorArrayRead", read}, {"TensorArrayReadV2", read}, {"TensorArrayReadV3", read},
    {"TensorArrayScatter", scatter}, {"TensorArrayScatterV2", scatter}, {"TensorArrayScatterV3", scatter},
    {"TensorArraySize", size}, {"TensorArraySizeV2", size}, {"TensorArraySizeV3", size},
    {"TensorArraySplit", split}, {"TensorArraySplitV2", split}, {"TensorArraySplitV3", split},
    {"TensorArrayWrite", write}, {"TensorArrayWriteV2", write}, {"TensorArrayWriteV3", write},
};
// clang-format on

}  // namespace

Mappings array_mappings() { return kMappings; }

}  // namespace thimble::tf
