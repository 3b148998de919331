// Operators that pick elements out of a tensor, or put them in.
#include "import/common/checks.h"
#include "import/common/computed_axis.h"
#include "import/common/rows.h"
#include "import/common/slicing.h"
#include "import/tensorflow/ops/mappings.h"
#include "import/tensorflow/ops/operands.h"
#include "ops/movement.h"

namespace thimble::tf {
namespace {

using enum ScatterFn;

lower::SliceMasks slice_masks(const Lowering& node) {
  const auto mask = [&](const char* name) { return static_cast<uint32_t>(node.integer(name, 0)); };
  return {mask("begin_mask"), mask("end_mask"), mask("ellipsis_mask"), mask("new_axis_mask"), mask("shrink_axis_mask")};
}

Values strided_slice(Lowering& node) {
  return {lower::strided_slice(node.b, node.input(0), node.input(1), node.input(2), node.input(3), slice_masks(node))};
}

Values strided_slice_update(Lowering& node) {
  return {lower::strided_slice_update(node.b, node.input(0), node.input(1), node.input(2), node.input(3),
                                      slice_masks(node), node.input(4))};
}

Values slice(Lowering& node) { return {lower::slice_by_size(node.b, node.input(0), node.input(1), node.input(2))}; }

// Thimble's operators would count a negative index from the end, where TensorFlow's fail.
Value checked_indices(const Lowering& node, size_t input) {
  choice(node, "bad_indices_policy", {"", "DEFAULT", "ERROR"});
  lower::require(node.b, operand(node, input) >= 0, "an index is negative");
  return node.input(input);
}

Values gather(Lowering& node) {
  const Value axis = node.input_count() > 2 ? node.input(2) : lower::index_scalar(node.b, 0);
  int32_t batch_dims = int_attribute(node, "batch_dims", 0);
  if (batch_dims < 0) batch_dims += node.b.rank(node.input(1));
  const auto take = [&](const Values& x, int own) {
    return Values{node.b.emit(Op::kGather, GatherAttrs{own, batch_dims}, {x[0], checked_indices(node, 1)})};
  };
  return lower::along_axis(node.b, {node.input(0)}, axis, take, batch_dims);
}

Values gather_nd(Lowering& node) {
  return {node.b.emit(Op::kGatherNd, GatherNdAttrs{}, {node.input(0), checked_indices(node, 1)})};
}

Values scatter_nd(Lowering& node) {
  const Value indices = checked_indices(node, 0);
  const auto apply = [&](Value updates) { return lower::scatter_nd(node.b, indices, updates, node.input(2)); };
  return {by_parts(node.b, node.input(1), apply)};
}

template <ScatterFn kFunction, bool kNegated = false>
Values tensor_scatter(Lowering& node) {
  const Value updates = kNegated ? -operand(node, 2) : node.input(2);
  return {node.b.emit(Op::kScatterNd, ScatterAttrs{kFunction}, {node.input(0), checked_indices(node, 1), updates})};
}

// Row numbers wrap round.
template <ScatterFn kFunction, bool kNegated = false>
Values inplace(Lowering& node) {
  const Expr rows = operand(node, 1) % operand(node, 0).size(0);
  return {lower::scatter_rows(node.b, kFunction, node.input(0), rows, kNegated ? -operand(node, 2) : node.input(2))};
}

Values parallel_concat_update(Lowering& node) {
  return {lower::scatter_rows(node.b, kReplace, node.input(0), node.b.ints({node.integer("loc")}), node.input(1))};
}

Values one_hot(Lowering& node) {
  return {lower::one_hot(node.b, node.input(0), node.input(1), node.input(2), node.input(3),
                         int_attribute(node, "axis", -1))};
}

Values invert_permutation(Lowering& node) {
  const Expr x = operand(node, 0);
  return {lower::scatter_rows(node.b, kReplace, x, x, lower::places(node.b, x, 0).to(x.type()))};
}

// Merges the leading axes of `data`, which are those of `labels`, so that there is one row for each label.
Value labelled_rows(Builder& b, Value data, Value labels) {
  if (b.has_rank(labels) && b.rank(labels) == 1) return data;
  const Expr axes(b, lower::rank_of(b, labels));
  const Value row = b.emit(Op::kSlice, {}, {b.shape(data), axes.flat(), b.ints({Builder::kEnd})});
  return b.reshape(data, b.concat({Expr(b, lower::element_count(b, labels)).flat(), row}, 0));
}

Values dynamic_partition(Lowering& node) {
  Builder& b = node.b;
  const Value rows = labelled_rows(b, node.input(0), node.input(1));
  const Expr labels = operand(node, 1).flat();
  const int count = int_attribute(node, "num_partitions");
  expect(count <= UINT16_MAX, "{} partitions are more than the limit of {}", count, UINT16_MAX);
  lower::require(b, (labels >= 0) & (labels < count), "a partition is out of range");
  Values parts;
  for (int part = 0; part < count; ++part) {
    parts.push_back(b.gather(rows, lower::true_places(b, labels.equals(part))));
  }
  return parts;
}

Values dynamic_stitch(Lowering& node) {
  Builder& b = node.b;
  const size_t count = node.input_count() / 2;
  Values all_indices;
  Values all_rows;
  for (size_t part = 0; part < count; ++part) {
    all_indices.push_back(Expr(b, checked_indices(node, part)).flat());
    all_rows.push_back(labelled_rows(b, node.input(count + part), node.input(part)));
  }
  const Expr indices(b, b.concat(all_indices, 0));
  const Value rows = b.concat(all_rows, 0);
  const Expr length = indices.reduce(ReduceFn::kMax, {0}, true).max(-1) + 1;
  const Value zeros = b.broadcast(lower::zero(b, b.type(rows)), b.concat({length, lower::dims_of(b, rows, 1)}, 0));
  return {lower::scatter_rows(b, kReplace, zeros, indices, rows)};
}

constexpr Mapping kMappings[] = {
    {"DynamicPartition", dynamic_partition},
    {"DynamicStitch", dynamic_stitch},
    {"Gather", gather},
    {"GatherNd", gather_nd},
    {"GatherV2", gather},
    {"InplaceAdd", inplace<kAdd>},
    {"InplaceSub", inplace<kAdd, true>},
    {"InplaceUpdate", inplace<kReplace>},
    {"InvertPermutation", invert_permutation},
    {"OneHot", one_hot},
    {"ParallelDynamicStitch", dynamic_stitch},
    {"ScatterNd", scatter_nd},
    {"ScatterNdNonAliasingAdd", tensor_scatter<kAdd>},
    {"Slice", slice},
    {"StridedSlice", strided_slice},
    {"TensorScatterAdd", tensor_scatter<kAdd>},
    {"TensorScatterMax", tensor_scatter<kMaximum>},
    {"TensorScatterMin", tensor_scatter<kMinimum>},
    {"TensorScatterSub", tensor_scatter<kAdd, true>},
    {"TensorScatterUpdate", tensor_scatter<kReplace>},
    {"TensorStridedSliceUpdate", strided_slice_update},
    {"_ParallelConcatUpdate", parallel_concat_update},
};

}  // namespace

Mappings indexing_mappings() { return kMappings; }

}  // namespace thimble::tf
