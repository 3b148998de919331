// Turns dequantize, operator, quantize into the operator on 8-bit tensors, as ONNX's QDQ models mean it.
#include "ops/movement.h"
#include "ops/pool.h"
#include "ops/resize.h"
#include "optimize/passes.h"

namespace thimble {
namespace {

// Of data movement between a Cast and the operator that it belongs to.
constexpr int kMostMoves = 4;

bool is_8bit_activation(const Encoding& encoding) { return is_8bit(encoding.type) && encoding.scales.size() == 1; }

// Whether the node only picks elements of its first input, so that it commutes with rounding and any positive scale.
bool only_picks(const GraphNode& node) {
  switch (node.op) {
    case Op::kReshape:
    case Op::kSqueeze:
    case Op::kUnsqueeze:
    case Op::kTranspose:
    case Op::kSlice:
    case Op::kGather:
      return true;
    case Op::kPad:
      return node.optional_input(2) == Value::kAbsent;
    case Op::kPool:
      return node.attrs<PoolAttrs>().function == PoolFn::kMax && node.attrs<PoolAttrs>().clamp.is_open();
    case Op::kResize:
      return node.attrs<ResizeAttrs>().mode == ResizeMode::kNearest;
    default:
      return false;
  }
}

std::optional<GraphNode> float_producer(const Rewriter& rewriter, Value value) {
  const GraphNode* node = rewriter.graph().producer(value);
  return node != nullptr && rewriter.type(value) == DType::kFloat32 ? std::optional(*node) : std::nullopt;
}

// The 8-bit tensor that a float one holds the values of, if there is one.
Value stored_form(Rewriter& rewriter, Value value, int moves = 0) {
  if (is_8bit_activation(rewriter.encoding(value))) return value;
  std::optional<GraphNode> node = float_producer(rewriter, value);
  if (!node || (node->op != Op::kCast && !only_picks(*node)) || moves > kMostMoves) return Value::kAbsent;
  const Value source = node->inputs[0] = stored_form(rewriter, node->inputs[0], moves + 1);
  if (source == Value::kAbsent || node->op == Op::kCast) return source;
  return rewriter.emit_again(*node, rewriter.encoding(source));
}

// Whether the weights suit an integer kernel. If so, the bias is rounded to the steps of the sums.
bool settle_weights(Rewriter& rewriter, GraphNode& node) {
  const ValueInfo& weights = rewriter.info(node.inputs[1]);
  const std::vector<float>& scales = weights.encoding.scales;
  if (!is_8bit(weights.encoding.type) || scales.empty() || weights.encoding.axis != 0) return false;
  if (node.optional_input(2) == Value::kAbsent) return true;
  const std::optional<std::vector<double>> bias = rewriter.known_reals(node.inputs[2]);
  if (!bias || (scales.size() != 1 && scales.size() != bias->size())) return false;
  Dims steps;
  for (const double number : *bias) {
    const double count =
        number / (double{rewriter.encoding(node.inputs[0]).scales[0]} * scales[steps.size() % scales.size()]);
    if (!(std::abs(count) < 1 << 30)) return false;
    steps.push_back(std::llround(count));
  }
  node.inputs[2] = rewriter.ints(steps);
  return true;
}

// How many of a node's first inputs are activations, if it has an 8-bit form.
size_t activation_count(const GraphNode& node) {
  switch (node.op) {
    case Op::kConv:
    case Op::kTransposeConv:
    case Op::kFullyConnected:
    case Op::kPool:
    case Op::kResize:
    case Op::kReduce:
    case Op::kSoftmax:
    case Op::kUnary:
    case Op::kCast:
      return 1;
    case Op::kBinary:
    case Op::kMatMul:
    case Op::kConcat:
      return node.inputs.size();
    default:
      return 0;
  }
}

// A float value in this encoding, if that takes no float arithmetic.
Value quantized_form(Rewriter& rewriter, Value value, const Encoding& encoding, int moves = 0) {
  if (const Value stored = stored_form(rewriter, value); stored != Value::kAbsent)
    return rewriter.cast(stored, encoding);
  std::optional<GraphNode> node = float_producer(rewriter, value);
  if (!node || !rewriter.is_private(value) || moves > kMostMoves) return Value::kAbsent;
  const bool passes_on = only_picks(*node) || node->op == Op::kConcat;
  const size_t count = only_picks(*node) ? 1 : activation_count(*node);
  for (Value& input : std::span(node->inputs).first(count)) {
    input = passes_on ? quantized_form(rewriter, input, encoding, moves + 1) : stored_form(rewriter, input);
    if (input == Value::kAbsent) return input;
  }
  const bool has_weights = node->op == Op::kConv || node->op == Op::kTransposeConv || node->op == Op::kFullyConnected;
  if (count == 0 || (has_weights && !settle_weights(rewriter, *node))) return Value::kAbsent;
  return rewriter.emit_again(*node, encoding);
}

}  // namespace

Value fuse_quantization(Rewriter& rewriter, const GraphNode& node) {
  const Encoding& encoding = rewriter.encoding(node.outputs[0]);
  if (node.op != Op::kCast || !is_8bit_activation(encoding) || rewriter.type(node.inputs[0]) != DType::kFloat32) {
    return Value::kAbsent;
  }
  return quantized_form(rewriter, node.inputs[0], encoding);
}

}  // namespace thimble
