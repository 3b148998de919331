// Compare and Select.
#include "ops/broadcast.h"
#include "ops/checks.h"
#include "ops/elementwise.h"
#include "ops/order.h"

namespace thimble {

Status infer_compare(const Node& node) {
  THIMBLE_TRY(require_known(node.attrs<CompareAttrs>().function));
  if (node.input(0).type != DType::kString || node.input(1).type != DType::kString) THIMBLE_TRY(require_real(node));
  THIMBLE_REQUIRE(node.output().type == DType::kBool, "the output must be bool, not {}", node.output().type);
  return broadcast_shapes(node.input(0).shape, node.input(1).shape, node.output().shape);
}

Status evaluate_compare(const Node& node, Workspace& /*workspace*/) {
  // For each CompareFn, bit i is set if it holds for Order i.
  constexpr uint8_t kHolds[] = {0b0010, 0b1101, 0b0001, 0b0011, 0b0100, 0b0110};
  const unsigned holds = kHolds[static_cast<size_t>(node.attrs<CompareAttrs>().function)];
  const Tensor& output = node.output();
  Cursor a = Cursor::broadcasting(node.input(0).shape, output.shape);
  Cursor b = Cursor::broadcasting(node.input(1).shape, output.shape);
  for (int64_t i = 0, count = output.elements(); i < count; ++i) {
    const Order order = compare_elements(node.input(0), a.next(), node.input(1), b.next());
    output.as<uint8_t>()[i] = (holds >> static_cast<unsigned>(order)) & 1;
  }
  return {};
}

Status infer_select(const Node& node) {
  Tensor& output = node.output();
  THIMBLE_REQUIRE(node.input(0).type == DType::kBool, "the condition must be bool, not {}", node.input(0).type);
  if (!output.is_quantized()) {
    THIMBLE_TRY(require_same_encoding(node.input(1), output));
    THIMBLE_TRY(require_same_encoding(node.input(2), output));
  } else {
    THIMBLE_TRY(require_real(node));
  }
  Shape shape;
  for (const Tensor* input : node.inputs) THIMBLE_TRY(broadcast_shapes(shape, input->shape, shape));
  output.shape = shape;
  return {};
}

Status evaluate_select(const Node& node, Workspace& /*workspace*/) {
  const Tensor& output = node.output();
  Cursor condition = Cursor::broadcasting(node.input(0).shape, output.shape);
  Cursor a = Cursor::broadcasting(node.input(1).shape, output.shape);
  Cursor b = Cursor::broadcasting(node.input(2).shape, output.shape);
  for (int64_t i = 0, count = output.elements(); i < count; ++i) {
    const int64_t at[] = {a.next(), b.next()};
    const size_t choice = node.input(0).as<uint8_t>()[condition.next()] != 0 ? 0 : 1;
    if (output.is_quantized()) {
      store_real(output, i, load_real(node.input(1 + choice), at[choice]));
    } else {
      copy_elements(output, i, node.input(1 + choice), at[choice]);
    }
  }
  return {};
}

}  // namespace thimble
