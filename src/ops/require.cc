// Require(condition, message): fails the run with the message, one string, unless every bool of the condition holds.
#include "ops/checks.h"

namespace thimble {

Status infer_require(const Node& node) {
  THIMBLE_REQUIRE(
      node.input(0).type == DType::kBool && node.input(1).type == DType::kString && node.input(1).elements() == 1,
      "it needs bools and one string");
  return {};
}

Status evaluate_require(const Node& node, Workspace& /*workspace*/) {
  for (int64_t index = 0; index < node.input(0).elements(); ++index) {
    if (load_int(node.input(0), index) != 0) continue;
    Text message;
    message.append({node.input(1).as<String>()->data, node.input(1).as<String>()->size});
    return invalid_argument("{}", message);
  }
  return {};
}

}  // namespace thimble
