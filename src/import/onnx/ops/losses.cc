// Loss functions, which exported language models often carry.
#include "import/onnx/mappings.h"
#include "ops/movement.h"

namespace thimble::onnx {
namespace {

// The log probabilities are [N, C, ...], input 1 is the classes [N, ...], and input 2 their weights.
Value likelihood_loss(const Lowering& node, Expr log_probabilities) {
  Builder& b = node.b;
  Expr classes = node.input(1).to(DType::kInt64);
  const Expr counts = node.has("ignore_index")
                          ? !classes.equals(b.reshape(b.ints({node.integer("ignore_index")}, DType::kInt64), Dims{}))
                          : classes.equals(classes);
  classes = classes.where(counts, 0);
  const Expr weights =
      (node.has_input(2) ? classes.with(b.gather(node.input(2), classes)) : log_probabilities.with(1)).where(counts, 0);
  const Value picked = b.emit(Op::kGatherElements, AxisAttrs{1}, {log_probabilities, classes.unsqueeze({1})});
  const Expr losses = (-Expr(b, b.squeeze(picked, {1})) * weights).where(counts, 0);
  enum Reduction : uint8_t { kMean, kSum, kNone };
  const auto reduction = node.choice<Reduction>("reduction", {{"mean", kMean}, {"sum", kSum}, {"none", kNone}});
  if (reduction == kNone) return losses;
  const Expr sum = losses.reduce_all(ReduceFn::kSum);
  return reduction == kSum ? sum : sum / weights.reduce_all(ReduceFn::kSum);
}

Operands negative_log_likelihood(Lowering& node) { return {likelihood_loss(node, node.input(0))}; }

Operands softmax_cross_entropy(Lowering& node) {
  const Expr log_probabilities(node.b,
                               node.b.emit(Op::kSoftmax, SoftmaxAttrs{.axis = 1, .logarithm = 1}, {node.input(0)}));
  return {likelihood_loss(node, log_probabilities), log_probabilities};
}

constexpr Mapping kMappings[] = {
    {"NegativeLogLikelihoodLoss", negative_log_likelihood},
    {"SoftmaxCrossEntropyLoss", softmax_cross_entropy},
};

}  // namespace

Mappings losses_mappings() { return kMappings; }

}  // namespace thimble::onnx
