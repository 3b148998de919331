// Segmentation heads pool an image, stretch the result back, join it to other channels and mix them all with a 1x1
// Conv. Resizing commutes with that Conv, so the pooled channels can be mixed while they are still small.
#include "ops/conv.h"
#include "ops/movement.h"
#include "ops/resize.h"
#include "optimize/passes.h"

namespace thimble {
namespace {

constexpr int kChannelAxis = 3;

bool is_float_pointwise(const Rewriter& rewriter, const GraphNode& node) {
  if (node.op != Op::kConv) return false;
  const auto attrs = node.attrs<ConvAttrs>();
  const ValueInfo& filter = rewriter.info(node.inputs[1]);
  const auto is_plain = [](const WindowAxis& axis) {
    return axis.stride == 1 && axis.pad_before == 0 && axis.pad_after == 0;
  };
  return filter.constant && filter.encoding.type == DType::kFloat32 && filter.dims->size() == 4 &&
         (*filter.dims)[1] == 1 && (*filter.dims)[2] == 1 && attrs.groups == 1 && is_plain(attrs.window.y) &&
         is_plain(attrs.window.x) && rewriter.type(node.inputs[0]) == DType::kFloat32 &&
         rewriter.type(node.outputs[0]) == DType::kFloat32;
}

// The channels of a private Resize of a Conv of a Pool or Reduce, or 0 if the value is something else.
int64_t pooled_channels(const Rewriter& rewriter, Value value) {
  const std::optional<GraphNode> resize = rewriter.made_by(value, Op::kResize);
  if (!resize || !rewriter.is_private(value) || rewriter.type(resize->inputs[0]) != DType::kFloat32) return 0;
  const std::optional<GraphNode> conv = rewriter.made_by(resize->inputs[0], Op::kConv);
  if (!conv || !is_float_pointwise(rewriter, *conv)) return 0;
  const bool is_pooled = rewriter.made_by(conv->inputs[0], Op::kPool) || rewriter.made_by(conv->inputs[0], Op::kReduce);
  return is_pooled ? rewriter.static_dim(conv->inputs[1], 0) : 0;
}

}  // namespace

Value mix_pooled_branch(Rewriter& rewriter, const GraphNode& node) {
  if (!is_float_pointwise(rewriter, node) || !rewriter.is_private(node.inputs[0])) return Value::kAbsent;
  const std::optional<GraphNode> concat = rewriter.made_by(node.inputs[0], Op::kConcat);
  const int axis = concat ? concat->attrs<AxisAttrs>().axis : 0;
  if ((axis != kChannelAxis && axis != -1) || concat->inputs.size() < 2) return Value::kAbsent;
  const bool is_first = pooled_channels(rewriter, concat->inputs.front()) > 0;
  const Value pooled = is_first ? concat->inputs.front() : concat->inputs.back();
  const int64_t channels = pooled_channels(rewriter, pooled);
  const int64_t all_channels = rewriter.static_dim(node.inputs[1], kChannelAxis);
  if (channels == 0 || channels >= all_channels) return Value::kAbsent;

  const int64_t cut = is_first ? channels : all_channels - channels;
  const auto mix = [&](Value x, bool takes_first, Value bias) {
    const Value filter =
        rewriter.slice(node.inputs[1], kChannelAxis, takes_first ? 0 : cut, takes_first ? cut : all_channels);
    return rewriter.emit(Op::kConv, ConvAttrs{}, {x, filter, bias});
  };
  const Value rest = rewriter.concat(
      {concat->inputs.begin() + (is_first ? 1 : 0), concat->inputs.end() - (is_first ? 0 : 1)}, kChannelAxis);
  GraphNode resize = *rewriter.made_by(pooled, Op::kResize);
  resize.inputs[0] = mix(resize.inputs[0], is_first, Value::kAbsent);
  const Value mixed = mix(rest, !is_first, node.optional_input(2));
  // The Concat would have refused images of different sizes, which an Add might broadcast.
  const Value shape = rewriter.shape(mixed);
  const Value stretched = rewriter.reshape(rewriter.emit_again(resize, DType::kFloat32), shape);
  rewriter.set_name(node.name);
  return rewriter.emit(Op::kBinary, BinaryAttrs{BinaryFn::kAdd, node.attrs<ConvAttrs>().clamp}, {mixed, stretched});
}

}  // namespace thimble
