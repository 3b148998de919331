// Drops views that undo each other, so that the layers on either side can be fused.
#include "ops/movement.h"
#include "optimize/passes.h"

namespace thimble {
namespace {

// Enough for the views that importers put between two layers.
constexpr int kMostViews = 8;

// Whether tensors with these dims and the same number of elements must have the same shape.
bool is_same_shape(const std::optional<Dims>& a, const std::optional<Dims>& b) {
  return a && a == b && std::ranges::count(*a, kUnknownDim) <= 1 && std::ranges::count(*a, 0) == 0;
}

bool undoes_squeeze(const Rewriter& rewriter, const GraphNode& node, const GraphNode& before) {
  return node.op == Op::kUnsqueeze && before.op == Op::kSqueeze && before.optional_input(1) != Value::kAbsent &&
         rewriter.is_constant(node.inputs[1]) &&
         rewriter.known_ints(node.inputs[1]) == rewriter.known_ints(before.inputs[1]);
}

}  // namespace

Value cancel_views(Rewriter& rewriter, const GraphNode& node) {
  if (!traits(node.op).has(kView)) return Value::kAbsent;
  const ValueInfo& wanted = rewriter.info(node.outputs[0]);
  if (node.op == Op::kReinterpret) {
    const std::optional<GraphNode> before = rewriter.made_by(node.inputs[0], Op::kReinterpret);
    const Value x = before ? before->inputs[0] : node.inputs[0];
    return rewriter.encoding(x) == wanted.encoding ? x : Value::kAbsent;
  }
  Value found = Value::kAbsent;
  const GraphNode* view = &node;
  for (int count = 0; count < kMostViews && view != nullptr && traits(view->op).has(kView); ++count) {
    const ValueInfo& earlier = rewriter.info(view->inputs[0]);
    const bool is_same =
        is_same_shape(earlier.dims, wanted.dims) || (count == 1 && undoes_squeeze(rewriter, node, *view));
    if (is_same && earlier.encoding == wanted.encoding) found = view->inputs[0];
    view = rewriter.graph().producer(view->inputs[0]);
  }
  return found;
}

}  // namespace thimble
