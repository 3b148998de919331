// Looks back from a BatchToSpaceND through the nodes that were lowered before it.
#include "import/tensorflow/ops/dilation.h"

#include "import/common/shapes.h"
#include "ops/conv.h"
#include "ops/movement.h"

namespace thimble::tf {
namespace {

// A copy, since adding nodes moves them.
std::optional<GraphNode> made_by(const Builder& b, Value value, Op op) {
  const GraphNode* node = b.graph().producer(value);
  return node != nullptr && node->op == op ? std::optional(*node) : std::nullopt;
}

// A 1-D convolution is a 2-D one on an image that is one row high. Gives what such a Squeeze or Unsqueeze was given.
std::optional<Value> before_row_axis(const Builder& b, Value value, Op op) {
  const std::optional<GraphNode> node = made_by(b, value, op);
  if (!node || node->inputs.size() < 2) return std::nullopt;
  const std::optional<Dims> axes = b.known_ints(node->inputs[1]);
  return axes == Dims{1} || axes == Dims{-3} ? std::optional(node->inputs[0]) : std::nullopt;
}

bool is_plain(const WindowAxis& axis) {
  return axis.stride == 1 && axis.dilation == 1 && axis.pad_before == 0 && axis.pad_after == 0;
}

struct Source {
  Value x;
  Value amounts = Value::kAbsent;  // of its padding, for every axis
};

// What lower::space_to_batch was given, if it made this value with this block.
std::optional<Source> before_space_to_batch(const Builder& b, Value value, const Dims& block) {
  const std::optional<GraphNode> merge = made_by(b, value, Op::kReshape);
  const auto reorder = merge ? made_by(b, merge->inputs[0], Op::kTranspose) : std::nullopt;
  const auto split = reorder ? made_by(b, reorder->inputs[0], Op::kReshape) : std::nullopt;
  if (!split || split->name != merge->name || reorder->name != merge->name || reorder->inputs.size() < 2) return {};
  if (b.known_ints(reorder->inputs[1]) != (block.size() == 1 ? Dims{2, 0, 1, 3} : Dims{2, 4, 0, 1, 3, 5})) return {};
  for (int axis = 0; axis < std::ssize(block); ++axis) {
    if (b.static_dim(reorder->outputs[0], axis) != block[axis]) return {};
  }
  const std::optional<GraphNode> pad = made_by(b, split->inputs[0], Op::kPad);
  return pad && pad->name == merge->name ? Source{pad->inputs[0], pad->inputs[1]} : Source{split->inputs[0]};
}

// What would be cropped from the result is left off the input.
Value pad_less_crops(Builder& b, const Source& source, Value crops) {
  const Value ends = b.ints({0, 0});
  Value amounts = b.unary(UnaryFn::kNegate, b.concat({ends, lower::index_vector(b, crops), ends}, 0));
  if (source.amounts != Value::kAbsent) amounts = b.add(amounts, source.amounts);
  return b.emit(Op::kPad, PadAttrs{}, {source.x, b.reshape(amounts, Dims{-1, 2})});
}

}  // namespace

std::optional<Value> dilated_convolution(Builder& b, Value x, Value block, Value crops) {
  const Dims sizes = b.known_ints(block).value_or(Dims());
  if (sizes.empty() || sizes.size() > 2 || *std::max_element(sizes.begin(), sizes.end()) > INT32_MAX) return {};
  const bool is_1d = sizes.size() == 1;
  const std::optional<Value> result = is_1d ? before_row_axis(b, x, Op::kSqueeze) : x;
  std::optional<GraphNode> conv = result ? made_by(b, *result, Op::kConv) : std::nullopt;
  if (!conv) return {};
  auto attrs = conv->attrs<ConvAttrs>();
  if (attrs.window.padding != Padding::kExplicit || !is_plain(attrs.window.y) || !is_plain(attrs.window.x)) return {};
  const std::optional<Value> batched = is_1d ? before_row_axis(b, conv->inputs[0], Op::kUnsqueeze) : conv->inputs[0];
  const std::optional<Source> source = batched ? before_space_to_batch(b, *batched, sizes) : std::nullopt;
  if (!source) return {};

  attrs.window.y.dilation = is_1d ? 1 : static_cast<int32_t>(sizes[0]);
  attrs.window.x.dilation = static_cast<int32_t>(sizes.back());
  const Dims row_axis = is_1d ? Dims{1} : Dims();
  conv->inputs[0] = b.unsqueeze(pad_less_crops(b, *source, crops), row_axis);
  return b.squeeze(b.emit(Op::kConv, attrs, conv->inputs), row_axis);
}

}  // namespace thimble::tf
