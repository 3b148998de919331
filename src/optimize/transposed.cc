#include "optimize/transposed.h"

namespace thimble {

std::optional<Transposed> Transposed::of(const Rewriter& rewriter, const GraphNode& node) {
  if (node.op != Op::kTranspose || node.optional_input(1) == Value::kAbsent ||
      rewriter.encoding(node.inputs[0]).scales.size() > 1) {
    return std::nullopt;
  }
  const std::optional<Dims> permutation = rewriter.known_ints(node.inputs[1]);
  if (!permutation || permutation->size() > kMaxRank) return std::nullopt;
  Transposed found = {node.inputs[0], *permutation};
  const bool fits = !rewriter.has_rank(found.source) || rewriter.rank(found.source) == found.rank();
  if (!fits || !std::ranges::is_permutation(*permutation, iota(0, found.rank()))) return std::nullopt;
  return found;
}

std::optional<Transposed> Transposed::of(const Rewriter& rewriter, Value value) {
  const GraphNode* node = rewriter.graph().producer(value);
  return node != nullptr ? of(rewriter, *node) : std::nullopt;
}

std::optional<Dims> Transposed::source_axes(const std::optional<Dims>& axes) const {
  if (!axes) return std::nullopt;
  Dims found;
  for (const int64_t axis : *axes) {
    if (axis < -rank() || axis >= rank()) return std::nullopt;
    found.push_back(permutation[axis < 0 ? axis + rank() : axis]);
  }
  return found;
}

bool Transposed::is_free(const Rewriter& rewriter) const {
  Dims dims;
  for (int axis = 0; axis < rank(); ++axis) dims.push_back(rewriter.static_dim(source, axis));
  return keeps_element_order(dims, permutation);
}

Dims channels_last_permutation(int rank) {
  Dims axes = iota(0, rank);
  if (rank > 2) std::rotate(axes.begin() + 1, axes.begin() + 2, axes.end());
  return axes;
}

Dims swapping_permutation(int rank, int axis) {
  Dims axes = iota(0, rank);
  if (rank + axis >= 0) std::swap(axes[rank + axis], axes[rank + axis + 1]);
  return axes;
}

Value permuted(Rewriter& rewriter, Value x, const Dims& permutation) {
  Transposed whole = {x, permutation};
  if (const auto inner = Transposed::of(rewriter, x); inner && inner->rank() == whole.rank()) {
    whole = {inner->source, *inner->source_axes(permutation)};
  }
  return std::ranges::is_sorted(whole.permutation) ? whole.source : rewriter.transpose(whole.source, whole.permutation);
}

}  // namespace thimble
