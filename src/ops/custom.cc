#include "ops/op.h"

namespace thimble {

Status infer_custom(const Node& /*node*/) { return unsupported("the custom operator is not registered"); }

Status evaluate_custom(const Node& node, Workspace& /*workspace*/) { return infer_custom(node); }

}  // namespace thimble
