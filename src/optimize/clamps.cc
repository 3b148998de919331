// Moves a ReLU, or any other clamp, into the operator before it.
#include "ops/conv.h"
#include "ops/normalize.h"
#include "ops/pool.h"
#include "optimize/passes.h"

namespace thimble {
namespace {

template <class Attrs>
void tighten(GraphNode& node, const Clamp& outer) {
  auto attrs = node.attrs<Attrs>();
  attrs.clamp = {static_cast<float>(outer.apply(attrs.clamp.low)), static_cast<float>(outer.apply(attrs.clamp.high))};
  node.attr_words = encode_attrs(attrs);
}

}  // namespace

Value fuse_clamp(Rewriter& rewriter, const GraphNode& node) {
  if (node.op != Op::kUnary || node.attrs<UnaryAttrs>().function != UnaryFn::kClamp) return Value::kAbsent;
  const Clamp clamp = {node.attrs<UnaryAttrs>().alpha, node.attrs<UnaryAttrs>().beta};
  const Value x = node.inputs[0];
  const Encoding& encoding = rewriter.encoding(x);
  const GraphNode* producer = rewriter.graph().producer(x);
  // Plain integers wrap before they are clamped.
  if (producer == nullptr || !rewriter.is_private(x) || encoding != rewriter.encoding(node.outputs[0]) ||
      !(is_float(encoding.type) || encoding.scales.size() == 1) || !(clamp.low <= clamp.high)) {
    return Value::kAbsent;
  }
  GraphNode fused = *producer;
  switch (fused.op) {
    case Op::kConv:
    case Op::kTransposeConv:
      tighten<ConvAttrs>(fused, clamp);
      break;
    case Op::kFullyConnected:
      tighten<FullyConnectedAttrs>(fused, clamp);
      break;
    case Op::kBinary:
      tighten<BinaryAttrs>(fused, clamp);
      break;
    case Op::kNormalize:
      tighten<NormalizeAttrs>(fused, clamp);
      break;
    case Op::kPool:
      tighten<PoolAttrs>(fused, clamp);
      break;
    default:
      return Value::kAbsent;
  }
  return rewriter.emit_again(fused, encoding);
}

}  // namespace thimble
