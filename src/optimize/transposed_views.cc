// Moves a transposition below a Reshape or Unsqueeze, and turns one that moves no data into a view.
#include "graph/known_elements.h"
#include "ops/movement.h"
#include "optimize/passes.h"
#include "optimize/sizes.h"
#include "optimize/transposed.h"

namespace thimble {
namespace {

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

// The axes of a shape that are not of size 1, and are in no group yet.
struct Ungrouped {
  explicit Ungrouped(std::vector<Size> all) : sizes(std::move(all)), axes(iota(0, std::ssize(sizes))) {
    std::erase_if(axes, [&](int64_t axis) { return sizes[axis].number == 1; });
  }

  const Size& size(size_t place) const { return sizes[axes[place]]; }
  Dims take(size_t count) {
    Dims taken(axes.begin(), axes.begin() + static_cast<ptrdiff_t>(count));
    axes.erase(axes.begin(), axes.begin() + static_cast<ptrdiff_t>(count));
    std::ranges::sort(taken);
    return taken;
  }

  std::vector<Size> sizes;
  Dims axes;
};

// The fewest first axes of each that must hold as many elements: one dimension and its copy, or some known ones.
std::optional<Group> take_group(Ungrouped& input, Ungrouped& output) {
  if (input.axes.empty() || output.axes.empty()) return std::nullopt;
  if (input.size(0) == output.size(0)) return Group{input.take(1), output.take(1)};
  size_t in = 1;
  size_t out = 1;
  for (int64_t taken = input.size(0).number, given = output.size(0).number;
       std::min(taken, given) > 0 && std::max(taken, given) <= kMaxElements;) {
    if (taken == given) return Group{input.take(in), output.take(out)};
    if (taken < given ? in == input.axes.size() : out == output.axes.size()) break;
    taken < given ? taken *= input.size(in++).number : given *= output.size(out++).number;
  }
  return std::nullopt;
}

// From each end for as long as they match. What is left between must then match too.
std::vector<Group> find_groups(Ungrouped input, Ungrouped output, const Dims& permutation) {
  std::vector<Group> groups;
  for (int end = 0; end < 2; ++end) {
    while (std::optional<Group> group = take_group(input, output)) groups.push_back(*group);
    std::ranges::reverse(input.axes);
    std::ranges::reverse(output.axes);
  }
  groups.push_back({input.axes, output.axes});
  std::erase_if(groups, [](const Group& group) { return group.source_axes.empty(); });
  for (Group& group : groups) {
    for (int64_t& axis : group.source_axes) axis = permutation[axis];
  }
  std::ranges::sort(groups, {}, &Group::place);
  return groups;
}

// The output's shape in another order, for a Reshape in which 0 is only a number. Absent if that cannot be told.
Value reordered_shape(Rewriter& rewriter, const GraphNode& node, const Transposed& transposed, const Dims& order) {
  const std::vector<Size> input = sizes_of(rewriter, node.inputs[0]);
  const std::vector<Size> output = output_sizes(rewriter, node);
  Dims dims;
  for (const int64_t axis : order) dims.push_back(output[axis].number);
  if (std::ranges::count(dims, kUnknownDim) + std::ranges::count(dims, 0) <= 1) return rewriter.ints(dims);
  if (node.attrs<ReshapeAttrs>().zero_keeps_dim == 0) return rewriter.gather(node.inputs[1], rewriter.ints(order));
  Values parts;
  int left_open = 0;
  for (const int64_t axis : order) {
    const auto copied = static_cast<size_t>(std::ranges::find(input, output[axis]) - input.begin());
    const bool is_copy = copied < input.size();
    left_open += !is_copy && output[axis].number < 0 ? 1 : 0;
    parts.push_back(is_copy ? rewriter.dim(transposed.source, static_cast<int>(transposed.permutation[copied]))
                            : rewriter.ints({output[axis].number}));
  }
  return left_open <= 1 ? rewriter.concat(parts, 0) : Value::kAbsent;
}

Value sink_below_reshape(Rewriter& rewriter, const GraphNode& node, const Transposed& transposed) {
  if (transposed.is_free(rewriter) && node.attrs<ReshapeAttrs>().zero_keeps_dim == 0) {
    return rewriter.reshape(transposed.source, node.inputs[1]);
  }
  if (!rewriter.has_rank(node.inputs[0]) || !rewriter.has_rank(node.outputs[0])) return Value::kAbsent;
  if (rewriter.rank(node.inputs[0]) != transposed.rank()) return Value::kAbsent;
  const Ungrouped input(sizes_of(rewriter, node.inputs[0]));
  const Ungrouped output(output_sizes(rewriter, node));
  Dims source_order;
  Dims order;
  for (const Group& group : find_groups(input, output, transposed.permutation)) {
    source_order.insert(source_order.end(), group.source_axes.begin(), group.source_axes.end());
    order.insert(order.end(), group.output_axes.begin(), group.output_axes.end());
  }
  order = complete_order(rewriter.rank(node.outputs[0]), order);
  // A shuffle of channels or pixels must move data, but it can do so without leaving the channels-last layout.
  const bool is_shuffle = transposed.rank() > 4 && order == channels_last_permutation(4);
  if (!std::ranges::is_sorted(source_order) && !is_shuffle) return Value::kAbsent;
  const Value shape = reordered_shape(rewriter, node, transposed, order);
  if (shape == Value::kAbsent) return Value::kAbsent;
  const Value source = permuted(rewriter, transposed.source, complete_order(transposed.rank(), source_order));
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

}  // namespace

// PyTorch's ONNX exporter swaps the last two axes of attention's keys with the others flattened.
Value unflatten_transpose(Rewriter& rewriter, const GraphNode& node) {
  const std::optional<Transposed> swap =
      node.op == Op::kReshape ? Transposed::of(rewriter, node.inputs[0]) : std::nullopt;
  const std::optional<GraphNode> flatten = swap ? rewriter.made_by(swap->source, Op::kReshape) : std::nullopt;
  if (!flatten || swap->permutation != Dims{0, 2, 1}) return Value::kAbsent;
  const Value x = flatten->inputs[0];
  if (!rewriter.has_rank(x) || rewriter.rank(x) < 3 || !rewriter.has_rank(swap->source) ||
      !rewriter.has_rank(node.outputs[0])) {
    return Value::kAbsent;
  }
  std::vector<Size> sizes = sizes_of(rewriter, x);
  if (!std::equal(sizes.end() - 2, sizes.end(), sizes_of(rewriter, swap->source).begin() + 1)) return Value::kAbsent;
  std::swap(sizes.end()[-1], sizes.end()[-2]);
  return sizes == output_sizes(rewriter, node) ? rewriter.transpose(x, swapping_permutation(rewriter.rank(x), -2))
                                               : Value::kAbsent;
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
