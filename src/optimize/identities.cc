// Drops the slices and pads that exporters write in case they are needed, where they are not.
#include "ops/movement.h"
#include "optimize/passes.h"
#include "optimize/transposed.h"

namespace thimble {
namespace {

std::optional<Dims> listed(const Rewriter& rewriter, const GraphNode& node, size_t input, const Dims& otherwise) {
  return node.optional_input(input) != Value::kAbsent ? rewriter.known_ints(node.inputs[input]) : otherwise;
}

bool takes_all(const Rewriter& rewriter, const GraphNode& slice) {
  const Value x = slice.inputs[0];
  const std::optional<Dims> begin = rewriter.known_ints(slice.inputs[1]);
  const std::optional<Dims> end = rewriter.known_ints(slice.inputs[2]);
  if (!begin || !end || end->size() != begin->size() || begin->size() > kMaxRank || !rewriter.has_rank(x)) return false;
  const Dims ones(begin->size(), 1);
  const std::optional<Dims> axes = Transposed{x, iota(0, rewriter.rank(x))}.source_axes(
      listed(rewriter, slice, 4, iota(0, static_cast<int>(ones.size()))));
  if (!axes || axes->size() != ones.size() || listed(rewriter, slice, 3, ones) != ones) return false;
  for (size_t index = 0; index < ones.size(); ++index) {
    const int64_t size = rewriter.static_dim(x, static_cast<int>((*axes)[index]));
    if ((*begin)[index] != 0 || (*end)[index] < (size >= 0 ? size : kMaxElements)) return false;
  }
  return true;
}

bool adds_nothing(const Rewriter& rewriter, const GraphNode& pad) {
  const Value x = pad.inputs[0];
  return rewriter.has_rank(x) && rewriter.known_ints(pad.inputs[1]) == Dims(size_t{2} * rewriter.rank(x), 0);
}

// The only element along an axis is just a view.
Value only_element(Rewriter& rewriter, const GraphNode& gather) {
  const auto [axis, batch_dims] = gather.attrs<GatherAttrs>();
  const Value x = gather.inputs[0];
  const Value index = gather.inputs[1];
  const bool is_only = batch_dims == 0 && rewriter.has_rank(x) && axis >= -rewriter.rank(x) &&
                       axis < rewriter.rank(x) && rewriter.static_dim(x, axis) == 1 &&
                       rewriter.known_ints(index) == Dims{0} && rewriter.rank(index) == 0;
  return is_only ? rewriter.squeeze(x, {axis}) : Value::kAbsent;
}

}  // namespace

Value drop_identity(Rewriter& rewriter, const GraphNode& node) {
  if (node.op == Op::kGather) return only_element(rewriter, node);
  if (node.op != Op::kSlice && node.op != Op::kPad && node.op != Op::kBroadcast) return Value::kAbsent;
  const ValueInfo& x = rewriter.info(node.inputs[0]);
  const ValueInfo& result = rewriter.info(node.outputs[0]);
  const bool is_identity = node.op == Op::kSlice ? takes_all(rewriter, node)
                           : node.op == Op::kPad ? adds_nothing(rewriter, node)
                                                 : x.has_static_shape() && x.dims == result.dims;
  return is_identity && x.encoding == result.encoding ? node.inputs[0] : Value::kAbsent;
}

}  // namespace thimble
