#include "import/tensorflow/registered.h"

#include "import/common/custom.h"
#include "import/tensorflow/fields.h"
#include "import/tensorflow/graph_def.h"

namespace thimble::tf {
namespace {

namespace at = field::attr;

void set_list(lower::CustomLowering& custom, const Lowering& node, std::string_view name, Message list) {
  if (list.has(at::kReal)) return custom.set_list(name, node.reals(name));
  if (list.has(at::kText)) return custom.set_list(name, node.texts(name));
  if (list.has(at::kFlag)) return custom.set_list(name, list.integers(at::kFlag));
  if (list.has(at::kInteger) || list.bytes().empty()) return custom.set_list(name, node.integers(name));
  std::vector<std::string> types;
  for (const DType type : node.types(name)) types.emplace_back(type_name(type));
  if (!types.empty()) custom.set_list(name, types);
}

void set_attribute(lower::CustomLowering& custom, const Lowering& node, std::string_view name, Message value) {
  if (value.has(at::kList)) return set_list(custom, node, name, value.message(at::kList));
  if (value.has(at::kInteger)) return custom.set(name, node.integer(name));
  if (value.has(at::kFlag)) return custom.set<int64_t>(name, node.flag(name) ? 1 : 0);
  if (value.has(at::kReal)) return custom.set<double>(name, node.real(name));
  if (value.has(at::kText)) return custom.set(name, node.text(name));
  if (value.has(at::kType)) return custom.set<std::string>(name, type_name(node.type(name)));
  if (value.has(at::kTensor)) return custom.set_constant(name, node.tensor(name));
  if (const std::optional<Dims> dims = value.has(at::kShape) ? node.shape(name) : std::nullopt)
    custom.set_list(name, *dims);
}

}  // namespace

Values lower_registered(Lowering& node) {
  // A function's body names outputs by their arguments, so any that were not listed would be taken for the first.
  const size_t listed = lower::output_names(node.b.module().custom_operators, node.op()).size();
  if (const size_t noted = node.shapes("_output_shapes").size(); noted > listed) {
    throw Error(invalid_argument("the node has {} outputs, but the custom operator lists {}", noted, listed));
  }
  lower::CustomLowering custom(node.b, node.op());
  for (const Value input : node.inputs()) custom.add_input(input);
  for (const auto& [name, value] : node.node().attrs) {
    if (!name.starts_with('_')) set_attribute(custom, node, name, value);
  }
  return custom.emit();
}

}  // namespace thimble::tf
