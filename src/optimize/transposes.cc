// Moves transposes down through elementwise operators until they meet and cancel, as those around the convolutions of a
// channels-first model do.
#include <numeric>

#include "optimize/passes.h"

namespace thimble {
namespace {

struct Transposed {
  Value source;
  Dims permutation;
};

std::optional<Transposed> as_transposed(const Rewriter& rewriter, const GraphNode& node) {
  if (node.optional_input(1) == Value::kAbsent || rewriter.encoding(node.inputs[0]).scales.size() > 1)
    return std::nullopt;
  const std::optional<Dims> permutation = rewriter.known_ints(node.inputs[1]);
  Dims axes(permutation ? permutation->size() : 0);
  std::iota(axes.begin(), axes.end(), 0);
  if (!permutation || axes.size() > kMaxRank || !std::is_permutation(axes.begin(), axes.end(), permutation->begin()))
    return std::nullopt;
  return Transposed{node.inputs[0], *permutation};
}

std::optional<Transposed> as_transposed(const Rewriter& rewriter, Value value) {
  const std::optional<GraphNode> node = rewriter.made_by(value, Op::kTranspose);
  return node ? as_transposed(rewriter, *node) : std::nullopt;
}

Value merge(Rewriter& rewriter, const GraphNode& node) {
  std::optional<Transposed> outer = as_transposed(rewriter, node);
  if (!outer) return Value::kAbsent;
  const std::optional<Transposed> inner = as_transposed(rewriter, outer->source);
  const bool merges = inner && inner->permutation.size() == outer->permutation.size();
  if (merges) {
    outer->source = inner->source;
    for (int64_t& axis : outer->permutation) axis = inner->permutation[axis];
  }
  if (std::is_sorted(outer->permutation.begin(), outer->permutation.end())) return outer->source;
  return merges ? rewriter.transpose(outer->source, outer->permutation) : Value::kAbsent;
}

// The constant as it lies before the transpose.
Value transposed_back(Rewriter& rewriter, Value constant, const Dims& permutation) {
  Dims dims = *rewriter.info(constant).dims;
  if (dims.empty()) return constant;
  dims.insert(dims.begin(), permutation.size() - dims.size(), 1);
  Dims inverse(permutation.size());
  for (size_t axis = 0; axis < permutation.size(); ++axis) inverse[permutation[axis]] = static_cast<int64_t>(axis);
  return rewriter.transpose(rewriter.reshape(constant, dims), inverse);
}

}  // namespace

Value sink_transpose(Rewriter& rewriter, const GraphNode& node) {
  if (node.op == Op::kTranspose) return merge(rewriter, node);
  const Encoding& encoding = rewriter.encoding(node.outputs[0]);
  if ((node.op != Op::kUnary && node.op != Op::kCast && node.op != Op::kBinary) || encoding.scales.size() > 1) {
    return Value::kAbsent;
  }
  GraphNode moved = node;
  std::optional<Dims> permutation;
  for (Value& input : moved.inputs) {
    if (rewriter.is_constant(input)) continue;
    const std::optional<Transposed> transposed = as_transposed(rewriter, input);
    if (!transposed || (permutation && permutation != transposed->permutation)) return Value::kAbsent;
    permutation = transposed->permutation;
    input = transposed->source;
  }
  const auto blocks = [&](Value input) {
    return rewriter.is_constant(input) &&
           (rewriter.rank(input) > std::ssize(*permutation) || rewriter.encoding(input).scales.size() > 1);
  };
  if (!permutation || std::any_of(node.inputs.begin(), node.inputs.end(), blocks)) return Value::kAbsent;
  for (size_t place = 0; place < node.inputs.size(); ++place) {
    if (rewriter.is_constant(node.inputs[place]))
      moved.inputs[place] = transposed_back(rewriter, node.inputs[place], *permutation);
  }
  return rewriter.transpose(rewriter.emit_again(moved, encoding), *permutation);
}

}  // namespace thimble
