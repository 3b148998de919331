// Moves transposes down through other operators until they meet and cancel, as those around the convolutions of a
// channels-first model do.
#include "ops/movement.h"
#include "ops/normalize.h"
#include "ops/search.h"
#include "optimize/passes.h"
#include "optimize/transposed.h"

namespace thimble {
namespace {

// A node that is being moved above the transposition of its first input.
class Move {
 public:
  Move(Rewriter& rewriter, const GraphNode& node, const Transposed& transposed)
      : rewriter_(rewriter), node_(node), transposed_(transposed) {
    node_.inputs[0] = transposed.source;
  }

  Values make() {
    switch (node_.op) {
      case Op::kShape:
        if (may_join_attention()) return {};
        return {rewriter_.gather(rewriter_.emit_again(node_)[0], rewriter_.ints(transposed_.permutation))};
      case Op::kFullyConnected:
        return keeps_last_axis() ? finish() : Values();
      case Op::kNormalize:
        return keeps_last_axis() && node_.attrs<NormalizeAttrs>().groups == 0 ? finish() : Values();
      case Op::kSoftmax:
        return map_axis<SoftmaxAttrs>() ? finish() : Values();
      case Op::kSplit:
        return map_axis<AxisAttrs>() ? finish() : Values();
      case Op::kScan:
        return map_axes(1) ? finish() : Values();
      case Op::kReduce:
        return collapse(node_.attrs<ReduceAttrs>().keep_dims != 0);
      case Op::kArgReduce:
        return collapse(node_.attrs<ArgReduceAttrs>().keep_dims != 0);
      case Op::kSqueeze:
        return collapse(false);
      case Op::kSlice:
        return slice();
      case Op::kPad:
        return pad();
      case Op::kGather:
        return gather();
      default:
        return {};
    }
  }

 private:
  // Attention can write its heads in this order, but only if nothing else reads its output.
  bool may_join_attention() const {
    const GraphNode* maker = rewriter_.graph().producer(transposed_.source);
    return maker != nullptr && (maker->op == Op::kMatMul || maker->op == Op::kAttention) &&
           transposed_.permutation == Dims{0, 2, 1, 3};
  }

  bool keeps_last_axis() const {
    return transposed_.rank() > 0 && transposed_.permutation.back() == transposed_.rank() - 1;
  }

  template <class Attrs>
  bool map_axis() {
    auto attrs = node_.attrs<Attrs>();
    const std::optional<Dims> axes = transposed_.source_axes(Dims{attrs.axis});
    if (!axes) return false;
    attrs.axis = static_cast<int32_t>(axes->front());
    node_.attr_words = encode_attrs(attrs);
    return true;
  }

  std::optional<Dims> map_axes(size_t input, bool sorts = false) {
    if (node_.optional_input(input) == Value::kAbsent) return std::nullopt;
    std::optional<Dims> axes = transposed_.source_axes(rewriter_.known_ints(node_.inputs[input]));
    if (axes && sorts) std::ranges::sort(*axes);
    if (axes) node_.inputs[input] = rewriter_.ints(*axes);
    return axes;
  }

  Values collapse(bool keeps_dims) {
    const std::optional<Dims> axes = map_axes(1, true);
    return axes ? finish(keeps_dims ? Dims() : *axes) : Values();
  }

  Values slice() {
    if (node_.optional_input(4) == Value::kAbsent) {
      const Value begin = node_.inputs[1];
      const int64_t count =
          rewriter_.has_rank(begin) && rewriter_.rank(begin) == 1 ? rewriter_.static_dim(begin, 0) : -1;
      if (count < 0 || count > transposed_.rank()) return {};
      node_.inputs.resize(5, Value::kAbsent);
      node_.inputs[4] = rewriter_.ints(iota(0, static_cast<int>(count)));
    }
    return map_axes(4) ? finish() : Values();
  }

  Values pad() {
    const Value amounts = rewriter_.reshape(node_.inputs[1], Dims{transposed_.rank(), 2});
    node_.inputs[1] = rewriter_.gather(amounts, rewriter_.ints(inverse_order(transposed_.permutation)));
    return finish();
  }

  Values gather() {
    const Value indices = node_.inputs[1];
    if (node_.attrs<GatherAttrs>().batch_dims != 0 || !rewriter_.has_rank(indices) || rewriter_.rank(indices) > 1 ||
        !map_axis<GatherAttrs>()) {
      return {};
    }
    return finish(rewriter_.rank(indices) == 0 ? Dims{node_.attrs<GatherAttrs>().axis} : Dims());
  }

  // `dropped` are the source's axes that the results lack.
  Values finish(const Dims& dropped = {}) {
    Dims permutation;
    for (const int64_t axis : transposed_.permutation) {
      int64_t place = 0;
      for (int64_t before = 0; before < axis; ++before) place += std::ranges::count(dropped, before) == 0 ? 1 : 0;
      if (std::ranges::count(dropped, axis) == 0) permutation.push_back(place);
    }
    Values results = rewriter_.emit_again(node_);
    for (Value& result : results) result = permuted(rewriter_, result, permutation);
    return results;
  }

  Rewriter& rewriter_;
  GraphNode node_;
  const Transposed& transposed_;
};

// An operand as it would lie before a transposition, or absent if that would cost as much as it saves.
Value moved_back(Rewriter& rewriter, Value operand, const Dims& permutation) {
  const auto rank = static_cast<int>(permutation.size());
  if (!rewriter.has_rank(operand) || rewriter.rank(operand) > rank || rewriter.encoding(operand).scales.size() > 1) {
    return Value::kAbsent;
  }
  if (rewriter.rank(operand) == 0) return operand;
  const Dims back = inverse_order(permutation);
  const Value whole = rewriter.unsqueeze(operand, iota(0, rank - rewriter.rank(operand)));
  const Value moved = permuted(rewriter, whole, back);
  const std::optional<Transposed> added = Transposed::of(rewriter, moved);
  // In a channels-first model, a convolution further on will want this layout anyway.
  return !added || added->is_free(rewriter) || back == channels_last_permutation(rank) ? moved : Value::kAbsent;
}

// For an operator whose operands are all alike.
Values move_all_inputs(Rewriter& rewriter, GraphNode node) {
  std::optional<Transposed> chosen;
  for (const Value input : node.inputs) {
    const std::optional<Transposed> other = Transposed::of(rewriter, input);
    if (other && (!chosen || other->rank() > chosen->rank() || chosen->is_free(rewriter))) chosen = other;
  }
  if (!chosen) return {};
  if (node.op == Op::kConcat) {
    const std::optional<Dims> axes = chosen->source_axes(Dims{node.attrs<AxisAttrs>().axis});
    if (!axes) return {};
    node.attr_words = encode_attrs(AxisAttrs{static_cast<int32_t>(axes->front())});
  }
  for (Value& input : node.inputs) {
    input = moved_back(rewriter, input, chosen->permutation);
    if (input == Value::kAbsent) return {};
  }
  return {permuted(rewriter, rewriter.emit_again(node)[0], chosen->permutation)};
}

}  // namespace

Values sink_transpose(Rewriter& rewriter, const GraphNode& node) {
  if (node.optional_input(0) == Value::kAbsent || node.outputs.empty() ||
      rewriter.encoding(node.outputs[0]).scales.size() > 1) {
    return {};
  }
  if (const std::optional<Transposed> own = Transposed::of(rewriter, node)) {
    const bool changes = Transposed::of(rewriter, own->source) || std::ranges::is_sorted(own->permutation);
    return changes ? Values{permuted(rewriter, own->source, own->permutation)} : Values();
  }
  for (const Op op : {Op::kUnary, Op::kBinary, Op::kCompare, Op::kSelect, Op::kCast, Op::kReinterpret, Op::kConcat}) {
    if (node.op == op) return move_all_inputs(rewriter, node);
  }
  const std::optional<Transposed> transposed = Transposed::of(rewriter, node.inputs[0]);
  if (!transposed) return {};
  if (node.op != Op::kReshape && node.op != Op::kUnsqueeze) return Move(rewriter, node, *transposed).make();
  const Value result = sink_below_view(rewriter, node, *transposed);
  return result == Value::kAbsent ? Values() : Values{result};
}

}  // namespace thimble
