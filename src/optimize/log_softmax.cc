// Finds x - log(sum(exp(x))), which LogSoftmax computes without losing the probabilities that are nearly 1.
#include "optimize/passes.h"

namespace thimble {
namespace {

Value argument_of(const Rewriter& rewriter, Value value, UnaryFn function) {
  const std::optional<GraphNode> node = rewriter.made_by(value, Op::kUnary);
  return node && node->attrs<UnaryAttrs>().function == function ? node->inputs[0] : Value::kAbsent;
}

}  // namespace

Value find_log_softmax(Rewriter& rewriter, const GraphNode& node) {
  if (node.op != Op::kBinary) return Value::kAbsent;
  const auto attrs = node.attrs<BinaryAttrs>();
  const Value x = node.inputs[0];
  const Value total = argument_of(rewriter, node.inputs[1], UnaryFn::kLog);
  if (attrs.function != BinaryFn::kSubtract || !attrs.clamp.is_open() || total == Value::kAbsent ||
      !is_float(rewriter.type(x)))
    return Value::kAbsent;
  const std::optional<GraphNode> sum = rewriter.made_by(total, Op::kReduce);
  if (!sum || sum->attrs<ReduceAttrs>().function != ReduceFn::kSum || sum->attrs<ReduceAttrs>().keep_dims == 0 ||
      sum->optional_input(1) == Value::kAbsent || argument_of(rewriter, sum->inputs[0], UnaryFn::kExp) != x) {
    return Value::kAbsent;
  }
  const Dims axes = rewriter.known_ints(sum->inputs[1]).value_or(Dims());
  if (axes.size() != 1 || axes[0] < -kMaxRank || axes[0] >= kMaxRank) return Value::kAbsent;
  return rewriter.emit(Op::kSoftmax, SoftmaxAttrs{.axis = static_cast<int32_t>(axes[0]), .logarithm = 1}, {x},
                       rewriter.encoding(node.outputs[0]));
}

}  // namespace thimble
