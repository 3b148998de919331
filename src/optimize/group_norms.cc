// Finds the group norm that PyTorch's ONNX exporter writes as an instance norm of a reshaped image.
#include "ops/normalize.h"
#include "optimize/passes.h"
#include "optimize/sizes.h"
#include "optimize/transposed.h"

namespace thimble {
namespace {

// The node that makes a value before its last two of three axes are swapped.
std::optional<GraphNode> made_swapped_by(const Rewriter& rewriter, Value value, Op op) {
  const std::optional<Transposed> swap = Transposed::of(rewriter, value);
  return swap && swap->permutation == Dims{0, 2, 1} ? rewriter.made_by(swap->source, op) : std::nullopt;
}

bool is_absent_or_all(const Rewriter& rewriter, Value vector, double number) {
  if (vector == Value::kAbsent) return true;
  const std::optional<std::vector<double>> numbers = rewriter.known_reals(vector);
  return numbers && std::ranges::count(*numbers, number) == std::ssize(*numbers);
}

}  // namespace

Value find_group_norm(Rewriter& rewriter, const GraphNode& node) {
  const auto norm = node.op == Op::kReshape ? made_swapped_by(rewriter, node.inputs[0], Op::kNormalize) : std::nullopt;
  const auto grouping = norm ? made_swapped_by(rewriter, norm->inputs[0], Op::kReshape) : std::nullopt;
  if (!grouping || !is_absent_or_all(rewriter, norm->optional_input(1), 1) ||
      !is_absent_or_all(rewriter, norm->optional_input(2), 0)) {
    return Value::kAbsent;
  }
  const Value x = grouping->inputs[0];
  const Value grouped = grouping->outputs[0];
  if (!rewriter.has_rank(x) || !rewriter.has_rank(grouped) || !rewriter.has_rank(node.outputs[0]) ||
      rewriter.rank(x) < 3 || rewriter.encoding(x).is_quantized()) {
    return Value::kAbsent;
  }
  const std::vector<Size> sizes = sizes_of(rewriter, x);
  const int groups = norm->attrs<NormalizeAttrs>().groups;
  if (groups <= 0 || rewriter.static_dim(grouped, 1) != groups || sizes[1].number <= 0 ||
      sizes[1].number % groups != 0 || sizes_of(rewriter, grouped)[0] != sizes[0] ||
      output_sizes(rewriter, node) != sizes) {
    return Value::kAbsent;
  }
  const Dims order = channels_last_permutation(rewriter.rank(x));
  const Value result = rewriter.emit(Op::kNormalize, norm->attr_words, {rewriter.transpose(x, order)},
                                     rewriter.encoding(node.outputs[0]));
  return rewriter.transpose(result, inverse_order(order));
}

}  // namespace thimble
