// Moves a transposition below a Reshape or Unsqueeze, and turns one that moves no data into a view.
#include "graph/known_elements.h"
#include "ops/movement.h"
#include "optimize/passes.h"
#include "optimize/transposed.h"

namespace thimble {
namespace {

// Stands for the one dimension that is unknown: a prime that divides no other.
constexpr int64_t kOpenSize = 4294967311;

// Adjacent axes of a Reshape's input that hold the same elements as adjacent axes of its output. None is of size 1.
struct Group {
  Dims source_axes;
  Dims output_axes;

  int64_t place() const { return std::ranges::min(source_axes); }
};

// An order for all the axes that has those of `order` in that order. The rest are of size 1, so they may go anywhere.
Dims complete_order(int rank, Dims order) {
  const auto is_spare = [&](int64_t axis) { return std::ranges::count(order, axis) == 0; };
  for (const Dims& usual : {iota(0, rank), channels_last_permutation(rank)}) {
    Dims listed = usual;
    std::erase_if(listed, is_spare);
    if (listed == order) return usual;
  }
  for (int axis = rank - 1; axis >= 0; --axis) {
    if (is_spare(axis)) order.insert(order.begin(), axis);
  }
  return order;
}

// Gives an unknown dimension of each shape a size that makes their products equal, if one can be found.
bool close_dims(Dims& input, Dims& output) {
  const auto known_product = [](Dims dims) {
    std::erase(dims, kUnknownDim);
    return Shape(dims).is_valid() ? Shape(dims).elements() : 0;
  };
  const int64_t open = std::ranges::count(input, kUnknownDim);
  const int64_t from = known_product(input);
  const int64_t to = known_product(output);
  if (open > 1 || std::ranges::count(output, kUnknownDim) != open || from == 0 || to == 0 || from % to != 0 ||
      from >= kMaxElements / 2 || (open == 0 && from != to)) {
    return false;
  }
  std::ranges::replace(input, kUnknownDim, kOpenSize);
  std::ranges::replace(output, kUnknownDim, kOpenSize * (from / to));
  return true;
}

// The earliest tensor and axis that a dimension is a copy of, through transposes and reshapes.
std::pair<Value, int> origin(const Rewriter& rewriter, Value value, int axis) {
  constexpr int kMostSteps = 8;
  for (int step = 0; step < kMostSteps; ++step) {
    const GraphNode* node = rewriter.graph().producer(value);
    if (const std::optional<Transposed> transposed = Transposed::of(rewriter, value);
        transposed && axis < transposed->rank()) {
      value = transposed->source;
      axis = static_cast<int>(transposed->permutation[axis]);
      continue;
    }
    const bool is_reshape =
        node != nullptr && node->op == Op::kReshape && node->attrs<ReshapeAttrs>().zero_keeps_dim == 0;
    const Elements asked = is_reshape ? known_elements(rewriter.graph(), node->inputs[1]) : std::nullopt;
    if (!asked || axis >= std::ssize(*asked) || (*asked)[axis].tensor == Value::kAbsent) break;
    value = (*asked)[axis].tensor;
    axis = (*asked)[axis].axis;
  }
  return {value, axis};
}

// Like close_dims, for a Reshape that copies each unknown dimension and only regroups the known ones between them.
bool close_copied_dims(const Rewriter& rewriter, const GraphNode& node, Dims& input, Dims& output) {
  const Elements asked = known_elements(rewriter.graph(), node.inputs[1]);
  if (!asked || asked->size() != output.size() || node.attrs<ReshapeAttrs>().zero_keeps_dim != 0) return false;
  Dims from = input;
  Dims to = output;
  for (int in = 0, out = 0;; ++in, ++out) {
    Shape taken;
    Shape given;
    while (in < std::ssize(from) && from[in] != kUnknownDim) taken.push_back(from[in++]);
    while (out < std::ssize(to) && to[out] != kUnknownDim) given.push_back(to[out++]);
    if (!taken.is_valid() || !given.is_valid() || taken.elements() != given.elements()) return false;
    if (in == std::ssize(from) || out == std::ssize(to)) break;
    const Element& element = (*asked)[out];
    if (element.tensor == Value::kAbsent ||
        origin(rewriter, element.tensor, element.axis) != origin(rewriter, node.inputs[0], in)) {
      return false;
    }
    from[in] = to[out] = 2;
  }
  if (!Shape(from).is_valid() || !Shape(to).is_valid() || Shape(from).elements() == 0) return false;
  input = from;
  output = to;
  return true;
}

std::vector<Group> find_groups(const Dims& input, const Dims& output, const Dims& permutation) {
  std::vector<Group> groups;
  int64_t taken = 1;
  int64_t given = 1;
  for (int64_t in = 0, out = 0; in < std::ssize(input); ++in) {
    if (input[in] == 1) continue;
    if (taken == given) groups.emplace_back();
    groups.back().source_axes.push_back(permutation[in]);
    taken *= input[in];
    for (; given < taken; given *= output[out++]) {
      if (output[out] != 1) groups.back().output_axes.push_back(out);
    }
  }
  std::ranges::sort(groups, {}, &Group::place);
  return groups;
}

Value sink_below_reshape(Rewriter& rewriter, const GraphNode& node, const Transposed& transposed) {
  if (transposed.is_free(rewriter) && node.attrs<ReshapeAttrs>().zero_keeps_dim == 0) {
    return rewriter.reshape(transposed.source, node.inputs[1]);
  }
  if (!rewriter.has_rank(node.inputs[0]) || !rewriter.has_rank(node.outputs[0])) return Value::kAbsent;
  const Dims& asked = *rewriter.info(node.outputs[0]).dims;
  Dims input = *rewriter.info(node.inputs[0]).dims;
  Dims output = asked;
  if (std::ssize(input) != transposed.rank()) return Value::kAbsent;
  const bool is_closed = close_dims(input, output);
  if (!is_closed && !close_copied_dims(rewriter, node, input, output)) return Value::kAbsent;
  Dims source_order;
  Dims order;
  for (const Group& group : find_groups(input, output, transposed.permutation)) {
    source_order.insert(source_order.end(), group.source_axes.begin(), group.source_axes.end());
    order.insert(order.end(), group.output_axes.begin(), group.output_axes.end());
  }
  order = complete_order(static_cast<int>(asked.size()), order);
  // A shuffle of channels or pixels must move data, but it can do so without leaving the channels-last layout.
  const bool is_shuffle = transposed.rank() > 4 && order == channels_last_permutation(4);
  if (!std::ranges::is_sorted(source_order) && !is_shuffle) return Value::kAbsent;
  Dims dims;
  for (const int64_t axis : order) dims.push_back(asked[axis]);
  const Value source = permuted(rewriter, transposed.source, complete_order(transposed.rank(), source_order));
  const Value shape = is_closed ? rewriter.ints(dims) : rewriter.gather(node.inputs[1], rewriter.ints(order));
  return permuted(rewriter, rewriter.reshape(source, shape), inverse_order(order));
}

Value sink_below_unsqueeze(Rewriter& rewriter, const GraphNode& node, const Transposed& transposed) {
  const std::optional<Dims> given = rewriter.known_ints(node.inputs[1]);
  if (!given || transposed.rank() + given->size() > kMaxRank) return Value::kAbsent;
  const int rank = transposed.rank() + static_cast<int>(given->size());
  Dims kept = iota(0, rank);
  for (const int64_t axis : *given) std::erase(kept, axis < 0 ? axis + rank : axis);
  if (std::ssize(kept) != transposed.rank()) return Value::kAbsent;
  Dims order;
  for (const int64_t axis : inverse_order(transposed.permutation)) order.push_back(kept[axis]);
  order = complete_order(rank, order);
  Dims added;
  for (int place = 0; place < rank; ++place) {
    if (std::ranges::count(kept, order[place]) == 0) added.push_back(place);
  }
  return permuted(rewriter, rewriter.unsqueeze(transposed.source, added), inverse_order(order));
}

// Whether a Reshape's output has, on an axis, the size that x has on another. Both count from the end.
bool copies_dim(const Rewriter& rewriter, const GraphNode& reshape, int axis, Value x, int source_axis) {
  const int64_t size = rewriter.static_dim(x, source_axis);
  if (size >= 0) return rewriter.static_dim(reshape.outputs[0], axis) == size;
  const Elements asked = known_elements(rewriter.graph(), reshape.inputs[1]);
  if (!asked || std::ssize(*asked) < -axis) return false;
  return asked->end()[axis].tensor == x && asked->end()[axis].axis == rewriter.rank(x) + source_axis;
}

}  // namespace

// PyTorch's ONNX exporter swaps the last two axes of attention's keys with the others flattened.
Value unflatten_transpose(Rewriter& rewriter, const GraphNode& node) {
  const std::optional<Transposed> swap =
      node.op == Op::kReshape ? Transposed::of(rewriter, node.inputs[0]) : std::nullopt;
  const std::optional<GraphNode> flatten = swap ? rewriter.made_by(swap->source, Op::kReshape) : std::nullopt;
  if (!flatten || swap->permutation != Dims{0, 2, 1}) return Value::kAbsent;
  const Value x = flatten->inputs[0];
  if (!rewriter.has_rank(x) || rewriter.rank(x) < 3 || !rewriter.has_rank(swap->source) ||
      !copies_dim(rewriter, *flatten, -2, x, -2) || !copies_dim(rewriter, *flatten, -1, x, -1)) {
    return Value::kAbsent;
  }
  bool is_same = rewriter.has_rank(node.outputs[0]) && rewriter.rank(node.outputs[0]) == rewriter.rank(x);
  for (int axis = -rewriter.rank(x); is_same && axis < 0; ++axis) {
    is_same = copies_dim(rewriter, node, axis, x, axis < -2 ? axis : -3 - axis);
  }
  return is_same ? rewriter.transpose(x, swapping_permutation(rewriter.rank(x), -2)) : Value::kAbsent;
}

Value sink_below_view(Rewriter& rewriter, const GraphNode& node, const Transposed& transposed) {
  return (node.op == Op::kReshape ? sink_below_reshape : sink_below_unsqueeze)(rewriter, node, transposed);
}

Value free_transpose(Rewriter& rewriter, const GraphNode& node) {
  const std::optional<Transposed> transposed = Transposed::of(rewriter, node);
  if (!transposed || !transposed->is_free(rewriter)) return Value::kAbsent;
  Dims before;
  Dims after;
  for (int axis = 0; axis < transposed->rank(); ++axis) {
    const int64_t source_axis = transposed->permutation[axis];
    if (rewriter.static_dim(transposed->source, static_cast<int>(source_axis)) != 1) continue;
    before.push_back(source_axis);
    after.push_back(axis);
  }
  return rewriter.unsqueeze(rewriter.squeeze(transposed->source, before), after);
}

}  // namespace thimble
