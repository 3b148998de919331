#include "optimize/sizes.h"

#include "graph/known_elements.h"
#include "ops/movement.h"
#include "optimize/transposed.h"

namespace thimble {
namespace {

constexpr int kMostSteps = 8;

// `node` makes the value, if it is not null.
Size trace(const Rewriter& rewriter, Value value, const GraphNode* node, int axis) {
  for (int step = 0; step < kMostSteps && node != nullptr && rewriter.static_dim(value, axis) < 0; ++step) {
    const std::optional<Transposed> transposed = Transposed::of(rewriter, *node);
    const Elements asked = node->op == Op::kReshape ? known_elements(rewriter.graph(), node->inputs[1]) : std::nullopt;
    const Element element = asked && axis < std::ssize(*asked) ? (*asked)[axis] : Element();
    if (transposed && axis < transposed->rank()) {
      value = transposed->source;
      axis = static_cast<int>(transposed->permutation[axis]);
    } else if (element.number == 0 && node->attrs<ReshapeAttrs>().zero_keeps_dim != 0 &&
               rewriter.has_rank(node->inputs[0]) && axis < rewriter.rank(node->inputs[0])) {
      value = node->inputs[0];
    } else if (element.tensor != Value::kAbsent) {
      value = element.tensor;
      axis = element.axis;
    } else {
      break;
    }
    node = rewriter.graph().producer(value);
  }
  const int64_t number = rewriter.static_dim(value, axis);
  return number >= 0 ? Size{number} : Size{kUnknownDim, value, axis};
}

std::vector<Size> trace_all(const Rewriter& rewriter, Value value, const GraphNode* node) {
  std::vector<Size> sizes(rewriter.rank(value));
  for (int axis = 0; axis < std::ssize(sizes); ++axis) sizes[axis] = trace(rewriter, value, node, axis);
  return sizes;
}

}  // namespace

std::vector<Size> sizes_of(const Rewriter& rewriter, Value value) {
  return trace_all(rewriter, value, rewriter.graph().producer(value));
}

std::vector<Size> output_sizes(const Rewriter& rewriter, const GraphNode& reshape) {
  return trace_all(rewriter, reshape.outputs[0], &reshape);
}

}  // namespace thimble
