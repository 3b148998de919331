// Joins the nodes of ops/custom.h to the functions that the user has registered.
#pragma once

#include "runtime/node_view.h"
#include "thimble/custom.h"

namespace thimble {

// Fails if the user has filled the table in wrongly. The rest here take one that has passed.
Status check_operators(CustomOperators operators);
// The first that has this among its names; null if there is none.
const thimble_operator* find_operator(CustomOperators operators, std::string_view name);

// One node, as the user's functions see it.
struct CustomCall {
  // Finds the node's name, operands and attributes. The result points into `memory` and at the node's constants.
  Status read(const Node& node, Pool& memory);
  // Leaves the outputs' types and shapes in `view`. The types start as the node's. Even on failure they are valid.
  Status infer(const Node& node) const;

  thimble_node view = {};
  const thimble_operator* definition = nullptr;
  const thimble_kernel* kernel = nullptr;  // null if only plug-in backends can run it
  Context* context = nullptr;
};

// Sets Node::custom.
Status bind_custom_node(CustomOperators operators, Context& context, Pool& memory, Node& node);

}  // namespace thimble
