// Recognizes attention that exporters spell out, and lets products read transposed operands where they lie.
#include "ops/attention.h"

#include "ops/matmul.h"
#include "optimize/passes.h"
#include "optimize/transposed.h"

namespace thimble {
namespace {

// Adding this much to a float32 score leaves nothing of it, as if the score had been replaced.
constexpr float kSwallowing = -1e30F;

std::optional<GraphNode> binary_node(const Rewriter& rewriter, Value value, BinaryFn function) {
  std::optional<GraphNode> node = rewriter.made_by(value, Op::kBinary);
  const bool matches =
      node && node->attrs<BinaryAttrs>().function == function && node->attrs<BinaryAttrs>().clamp.is_open();
  return matches ? node : std::nullopt;
}

// Takes constant factors off a value, and multiplies `scale` by them.
Value unscaled(Rewriter& rewriter, Value value, float& scale) {
  if (const std::optional<Transposed> transposed = Transposed::of(rewriter, value);
      transposed && !Transposed::of(rewriter, transposed->source)) {
    const Value source = unscaled(rewriter, transposed->source, scale);
    return source == transposed->source ? value : permuted(rewriter, source, transposed->permutation);
  }
  const std::optional<GraphNode> quotient = binary_node(rewriter, value, BinaryFn::kDivide);
  const std::optional<GraphNode> node = quotient ? quotient : binary_node(rewriter, value, BinaryFn::kMultiply);
  if (!node) return value;
  const size_t side = !quotient && rewriter.is_constant(node->inputs[0]) ? 1 : 0;
  const Value x = node->inputs[side];
  const std::optional<float> number = rewriter.lone_number(node->inputs[1 - side]);
  if (!number || !std::isnormal(*number) || rewriter.type(x) != DType::kFloat32 || !rewriter.has_rank(x) ||
      rewriter.rank(node->inputs[1 - side]) > rewriter.rank(x)) {
    return value;
  }
  scale *= quotient ? 1 / *number : *number;
  return x;
}

// The softmax behind `weights`, whose NaNs may have been turned to zeros.
std::optional<GraphNode> find_softmax(const Rewriter& rewriter, Value weights, AttentionAttrs& attrs) {
  if (const std::optional<GraphNode> select = rewriter.made_by(weights, Op::kSelect)) {
    const std::optional<GraphNode> test = rewriter.made_by(select->inputs[0], Op::kUnary);
    weights = select->inputs[2];
    if (!test || test->attrs<UnaryAttrs>().function != UnaryFn::kIsNan || test->inputs[0] != weights ||
        rewriter.lone_number(select->inputs[1]) != 0) {
      return std::nullopt;
    }
    attrs.blind_rows_zero = 1;
  }
  std::optional<GraphNode> softmax = rewriter.made_by(weights, Op::kSoftmax);
  if (!softmax || !rewriter.has_rank(weights)) return std::nullopt;
  const auto own = softmax->attrs<SoftmaxAttrs>();
  const bool is_plain =
      own.beta == 1 && own.logarithm == 0 && (own.axis == -1 || own.axis == rewriter.rank(weights) - 1);
  return is_plain ? softmax : std::nullopt;
}

bool is_product(Rewriter& rewriter, Value value) {
  float scale = 1;
  return rewriter.made_by(unscaled(rewriter, value, scale), Op::kMatMul).has_value();
}

// Takes the masks off the scores, and gives what they would make of scores of zero as `mask`.
Value unmasked(Rewriter& rewriter, Value scores, Value& mask, int most_masks = 2) {
  if (most_masks == 0) return scores;
  if (const std::optional<GraphNode> sum = binary_node(rewriter, scores, BinaryFn::kAdd)) {
    const size_t side = is_product(rewriter, sum->inputs[1]) ? 1 : 0;
    scores = unmasked(rewriter, sum->inputs[side], mask, most_masks - 1);
    const Value added = sum->inputs[1 - side];
    mask = mask == Value::kAbsent ? added : rewriter.add(mask, added);
  } else if (std::optional<GraphNode> select = rewriter.made_by(scores, Op::kSelect)) {
    const size_t side = rewriter.is_constant(select->inputs[1]) ? 2 : 1;
    if (!(rewriter.lone_number(select->inputs[3 - side]).value_or(0) <= kSwallowing)) return scores;
    scores = unmasked(rewriter, select->inputs[side], mask, most_masks - 1);
    // A fill replaces an earlier mask. Their sum would differ in a row where every key is hidden.
    select->inputs[side] = mask == Value::kAbsent ? rewriter.scalar(0) : mask;
    mask = rewriter.emit_again(*select)[0];
  }
  return scores;
}

Value matrices_transposed(Rewriter& rewriter, Value x, bool transposes) {
  return transposes ? permuted(rewriter, x, swapping_permutation(rewriter.rank(x), -2)) : x;
}

// Puts an operand's source in its place, if the transposition between them just swaps these axes.
bool absorb(const Rewriter& rewriter, Value& operand, int axis) {
  const std::optional<Transposed> transposed = Transposed::of(rewriter, operand);
  if (!transposed || transposed->rank() < -axis ||
      transposed->permutation != swapping_permutation(transposed->rank(), axis)) {
    return false;
  }
  operand = transposed->source;
  return true;
}

}  // namespace

Value find_attention(Rewriter& rewriter, const GraphNode& node) {
  if (node.op != Op::kMatMul || node.attrs<MatMulAttrs>().transpose_a != 0 || !rewriter.is_private(node.inputs[0])) {
    return Value::kAbsent;
  }
  AttentionAttrs attrs;
  const std::optional<GraphNode> softmax = find_softmax(rewriter, node.inputs[0], attrs);
  if (!softmax) return Value::kAbsent;
  Value mask = Value::kAbsent;
  const Value scores = unscaled(rewriter, unmasked(rewriter, softmax->inputs[0], mask), attrs.scale);
  const std::optional<GraphNode> product = rewriter.made_by(scores, Op::kMatMul);
  if (!product) return Value::kAbsent;
  const Values operands = {unscaled(rewriter, product->inputs[0], attrs.scale),
                           unscaled(rewriter, product->inputs[1], attrs.scale), node.inputs[1]};
  for (const Value value :
       {operands[0], operands[1], operands[2], scores, softmax->inputs[0], node.inputs[0], node.outputs[0]}) {
    if (rewriter.type(value) != DType::kFloat32 || !rewriter.has_rank(value) || rewriter.rank(value) < 2) {
      return Value::kAbsent;
    }
  }
  // A mask may not add rows or keys.
  for (const int axis : {-2, -1}) {
    if (rewriter.static_dim(scores, axis) == 1 && rewriter.static_dim(node.inputs[0], axis) > 1) return Value::kAbsent;
  }
  const auto own = product->attrs<MatMulAttrs>();
  return rewriter.emit(Op::kAttention, attrs,
                       {matrices_transposed(rewriter, operands[0], own.transpose_a != 0),
                        matrices_transposed(rewriter, operands[1], own.transpose_b == 0),
                        matrices_transposed(rewriter, operands[2], node.attrs<MatMulAttrs>().transpose_b != 0), mask});
}

Value absorb_transposes(Rewriter& rewriter, const GraphNode& node) {
  GraphNode changed = node;
  if (node.op == Op::kMatMul) {
    auto attrs = node.attrs<MatMulAttrs>();
    if (absorb(rewriter, changed.inputs[0], -2)) attrs.transpose_a = attrs.transpose_a == 0 ? 1 : 0;
    if (absorb(rewriter, changed.inputs[1], -2)) attrs.transpose_b = attrs.transpose_b == 0 ? 1 : 0;
    changed.attr_words = encode_attrs(attrs);
    return changed.inputs == node.inputs ? Value::kAbsent : rewriter.emit_again(changed)[0];
  }
  uint32_t swaps = 0;
  if (node.op == Op::kAttention) {
    for (const AttentionOperand operand : {kQueries, kKeys, kValues}) {
      if (absorb(rewriter, changed.inputs[operand], -3)) swaps |= 1U << operand;
    }
  } else if (const std::optional<Transposed> own = Transposed::of(rewriter, node)) {
    const std::optional<GraphNode> attention = rewriter.made_by(own->source, Op::kAttention);
    if (attention && rewriter.is_private(own->source) && own->rank() >= 3 &&
        own->permutation == swapping_permutation(own->rank(), -3)) {
      changed = *attention;
      swaps = 1U << kAttentionOutput;
    }
  }
  if (swaps == 0) return Value::kAbsent;
  auto attrs = changed.attrs<AttentionAttrs>();
  attrs.heads_after_rows ^= swaps;
  changed.attr_words = encode_attrs(attrs);
  return rewriter.emit_again(changed)[0];
}

}  // namespace thimble
