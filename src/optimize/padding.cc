// Turns zeros padded around an image into the padding of the Conv that reads it.
#include "ops/conv.h"
#include "ops/movement.h"
#include "optimize/passes.h"

namespace thimble {
namespace {

// Far below where a Window's sums could overflow.
constexpr int64_t kMaxAmount = 1 << 20;

bool pads_with_zero(const Rewriter& rewriter, const GraphNode& pad) {
  const Value value = pad.optional_input(2);
  return pad.attrs<PadAttrs>().mode == PadMode::kConstant &&
         (value == Value::kAbsent ||
          (is_real(rewriter.type(value)) && rewriter.known_reals(value) == std::vector{0.0}));
}

}  // namespace

Value fold_padding(Rewriter& rewriter, const GraphNode& node) {
  if (node.op != Op::kConv) return Value::kAbsent;
  auto attrs = node.attrs<ConvAttrs>();
  const std::optional<GraphNode> pad = rewriter.made_by(node.inputs[0], Op::kPad);
  if (!pad || attrs.window.padding != Padding::kExplicit || !pads_with_zero(rewriter, *pad)) return Value::kAbsent;
  Dims amounts = rewriter.known_ints(pad->inputs[1]).value_or(Dims());
  if (amounts.size() != 8 || amounts[0] != 0 || amounts[1] != 0 || amounts[6] != 0 || amounts[7] != 0) {
    return Value::kAbsent;
  }
  const int64_t* amount = &amounts[2];
  for (int32_t* own :
       {&attrs.window.y.pad_before, &attrs.window.y.pad_after, &attrs.window.x.pad_before, &attrs.window.x.pad_after}) {
    if (*amount < 0 || *amount > kMaxAmount || *own < 0 || *own > kMaxAmount) return Value::kAbsent;
    *own += static_cast<int32_t>(*amount++);
  }
  GraphNode folded = node;
  folded.inputs[0] = pad->inputs[0];
  folded.attr_words = encode_attrs(attrs);
  return rewriter.emit_again(folded, rewriter.encoding(node.outputs[0]));
}

}  // namespace thimble
