// Moves a Squeeze below a bias or an activation, so that those reach the 1-D convolution above it.
#include "optimize/passes.h"

namespace thimble {

Value sink_squeeze(Rewriter& rewriter, const GraphNode& node) {
  if (node.op != Op::kUnary && node.op != Op::kBinary) return Value::kAbsent;
  const size_t side = rewriter.is_constant(node.inputs[0]) ? node.inputs.size() - 1 : 0;
  std::optional<GraphNode> squeeze = rewriter.made_by(node.inputs[side], Op::kSqueeze);
  const Encoding& encoding = rewriter.encoding(node.outputs[0]);
  if (!squeeze || squeeze->optional_input(1) == Value::kAbsent || !rewriter.is_private(node.inputs[side]) ||
      !rewriter.has_rank(squeeze->inputs[0]) || rewriter.rank(squeeze->inputs[0]) != 4 || encoding.scales.size() > 1) {
    return Value::kAbsent;
  }
  // The channels must stay last, and a constant may vary only along them.
  const std::optional<Dims> axes = rewriter.known_ints(squeeze->inputs[1]);
  if (!axes || axes->size() != 1 || axes->front() == -1 || axes->front() == 3) return Value::kAbsent;
  if (node.op == Op::kBinary) {
    const ValueInfo& other = rewriter.info(node.inputs[1 - side]);
    if (!other.constant || other.dims->size() > 3 ||
        (!other.dims->empty() && Shape(*other.dims).elements() != other.dims->back())) {
      return Value::kAbsent;
    }
  }
  GraphNode moved = node;
  moved.inputs[side] = squeeze->inputs[0];
  squeeze->inputs[0] = rewriter.emit_again(moved, encoding);
  return rewriter.emit_again(*squeeze, encoding);
}

}  // namespace thimble
