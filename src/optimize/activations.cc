// Recognizes float activations that exporters spell out.
#include "optimize/passes.h"

namespace thimble {
namespace {

// The number in a float constant of one element and rank 0 or 1, which broadcasts against any activation.
std::optional<float> lone_number(const Rewriter& rewriter, Value value, Value x) {
  const ValueInfo& info = rewriter.info(value);
  if (!info.constant || info.encoding.type != DType::kFloat32 || info.constant->as<float>().size() != 1 ||
      rewriter.rank(value) > (rewriter.has_rank(x) ? rewriter.rank(x) : 0)) {
    return std::nullopt;
  }
  return info.constant->as<float>()[0];
}

// A product of some values and a constant.
struct Factors {
  Values values;
  float constant = 1;
};

// Takes apart products that nothing else needs, up to the three factors of a hard swish.
bool gather_factors(const Rewriter& rewriter, const GraphNode& node, Factors& factors, bool is_nested = false) {
  const auto attrs = node.attrs<BinaryAttrs>();
  const bool divides = attrs.function == BinaryFn::kDivide;
  if ((!divides && attrs.function != BinaryFn::kMultiply) || !attrs.clamp.is_open()) return false;
  if (divides && !lone_number(rewriter, node.inputs[1], node.inputs[0])) return false;
  for (const size_t side : {0, 1}) {
    const Value input = node.inputs[side];
    const std::optional<GraphNode> inner = rewriter.made_by(input, Op::kBinary);
    if (const auto number = lone_number(rewriter, input, node.inputs[1 - side])) {
      factors.constant *= divides && side == 1 ? 1 / *number : *number;
    } else if (is_nested || !inner || !rewriter.is_private(input) || rewriter.type(input) != DType::kFloat32 ||
               !gather_factors(rewriter, *inner, factors, true)) {
      factors.values.push_back(input);
    }
  }
  return true;
}

bool is_sigmoid_of(const Rewriter& rewriter, Value value, Value x) {
  const std::optional<GraphNode> node = rewriter.made_by(value, Op::kUnary);
  return node && node->attrs<UnaryAttrs>().function == UnaryFn::kSigmoid && node->inputs[0] == x;
}

// relu6(x + 3), once its clamp is fused.
bool is_ramp_of(const Rewriter& rewriter, Value value, Value x) {
  const std::optional<GraphNode> node = rewriter.made_by(value, Op::kBinary);
  if (!node) return false;
  const auto attrs = node->attrs<BinaryAttrs>();
  const size_t side = node->inputs[0] == x ? 0 : 1;
  return attrs.function == BinaryFn::kAdd && attrs.clamp.low == 0 && attrs.clamp.high == 6 && node->inputs[side] == x &&
         lone_number(rewriter, node->inputs[1 - side], x) == 3;
}

}  // namespace

Value find_activation(Rewriter& rewriter, const GraphNode& node) {
  Factors factors;
  if (node.op != Op::kBinary || !gather_factors(rewriter, node, factors) || factors.values.size() != 2) {
    return Value::kAbsent;
  }
  for (const Value value : {factors.values[0], factors.values[1], node.outputs[0]}) {
    if (rewriter.type(value) != DType::kFloat32) return Value::kAbsent;
  }
  for (const size_t side : {0, 1}) {
    const Value x = factors.values[side];
    const Value gate = factors.values[1 - side];
    if (factors.constant == 1 && is_sigmoid_of(rewriter, gate, x)) return rewriter.unary(UnaryFn::kSwish, x);
    if (std::abs(factors.constant * 6 - 1) < 1e-6F && is_ramp_of(rewriter, gate, x)) {
      return rewriter.unary(UnaryFn::kHardSwish, x);
    }
  }
  return Value::kAbsent;
}

}  // namespace thimble
