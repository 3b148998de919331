#include "import/onnx/registered.h"

#include "import/common/custom.h"
#include "import/onnx/fields.h"
#include "import/onnx/lowering.h"

namespace thimble::onnx {
namespace {

// AttributeProto.AttributeType.
enum Kind : uint8_t { kFloat = 1, kInt = 2, kString = 3, kTensor = 4, kFloats = 6, kInts = 7, kStrings = 8 };

void set_attribute(lower::CustomLowering& custom, const Lowering& node, Name name, int64_t kind) {
  // clang-format off
  switch (kind) {
    case kFloat:   return custom.set<double>(name, node.real(name));
    case kInt:     return custom.set(name, node.integer(name));
    case kString:  return custom.set(name, node.text(name));
    case kTensor:  return custom.set_constant(name, node.tensor(name));
    case kFloats:  return custom.set_list(name, node.reals(name));
    case kInts:    return custom.set_list(name, node.integers(name));
    case kStrings: return custom.set_list(name, node.texts(name));
    default:       Lowering::refuse("attribute " + std::string(name) + ", whose kind no custom operator can take");
  }
  // clang-format on
}

}  // namespace

Operands lower_registered(Scope& scope, const NodeDef& node, const Operands& inputs) {
  const Lowering lowering(scope, node, inputs);
  lower::CustomLowering custom(scope.b, node.full_op());
  for (size_t index = 0; index < inputs.size(); ++index) custom.add_input(lowering.optional_input(index));
  for (const auto& entry : node.attributes) {
    const Attribute* given = scope.attribute(node, entry.first);
    if (given != nullptr) set_attribute(custom, lowering, entry.first, given->message.integer(field::attribute::kKind));
  }
  return tensors(custom.emit());
}

}  // namespace thimble::onnx
