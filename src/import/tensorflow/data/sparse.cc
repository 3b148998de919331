// Sparse tensors: int64 indices [N, rank], values [N] and a shape.
#include "import/common/checks.h"
#include "import/common/lookup.h"
#include "import/common/rows.h"
#include "import/common/slicing.h"
#include "import/tensorflow/mappings.h"
#include "import/tensorflow/ops/operands.h"
#include "ops/search.h"

namespace thimble::tf {
namespace {

using lower::Rows;

using enum ReduceFn;

constexpr const char* kSparseOutputs = "output_indices output_values output_shape";

Expr strides_of(Builder& b, Expr shape) {
  return {b, b.emit(Op::kScan, ScanAttrs{kProduct, 1, 1}, {shape.max(1), lower::index_scalar(b, 0)})};
}

// Between indices and places in the flattened tensor.
Expr ravel(Builder& b, Expr indices, Expr shape) { return (indices * strides_of(b, shape)).reduce(kSum, {1}); }
Expr unravel(Builder& b, Expr flat, Expr shape) { return flat.unsqueeze({1}) / strides_of(b, shape) % shape.max(1); }

Expr segments(Builder& b, ReduceFn function, Value x, Value ids, Value count) {
  return {b, b.emit(Op::kSegmentReduce, SegmentReduceAttrs{function}, {x, ids, count})};
}

Expr ones_for(Builder& b, Value vector, DType type) { return {b, b.broadcast(b.scalar(1, type), b.dim(vector, 0))}; }

Values to_dense(Lowering& node) {
  return {lower::sparse_to_dense(node.b, node.input(0), node.input(1), node.input(2), node.input(3))};
}

Values reshape(Lowering& node) {
  Builder& b = node.b;
  const Expr size = operand(node, 1).reduce_all(kProduct);
  const Expr wanted = operand(node, 2);
  const Expr shape = wanted.unless(wanted < 0, size / wanted.unless(wanted < 0, 1).reduce_all(kProduct).max(1));
  lower::require(b, shape.reduce_all(kProduct).equals(size), "the new shape has another number of elements");
  return {unravel(b, ravel(b, operand(node, 0), operand(node, 1)), shape), shape};
}

Values in_order(Builder& b, Expr indices, Value values, Expr shape) {
  const Value order = lower::sorting_order(b, ravel(b, indices, shape));
  return {b.gather(indices, order), b.gather(values, order), shape};
}

Values reorder(Lowering& node) { return in_order(node.b, operand(node, 0), node.input(1), operand(node, 2)); }

Values fill_empty_rows(Lowering& node) {
  Builder& b = node.b;
  const Expr indices = operand(node, 0);
  const Expr shape = operand(node, 2);
  const Expr is_empty = segments(b, kSum, ones_for(b, indices, DType::kInt32), indices.at(0, 1), shape.at(0)).equals(0);
  const Expr added = lower::true_places(b, is_empty).to(DType::kInt64).unsqueeze({1}) *
                     lower::places(b, shape, 0).equals(0).to(DType::kInt64);
  const Expr all(b, b.concat({indices, added}, 0));
  const Value values = b.concat({node.input(1), b.broadcast(node.input(3), b.dim(added, 0))}, 0);
  const Value order = lower::sorting_order(b, all.at(0, 1));
  const Expr moved_to = lower::pick(b, lower::sorting_order(b, order), lower::places(b, indices, 0));
  return {b.gather(all, order), b.gather(values, order), is_empty, moved_to.to(DType::kInt64)};
}

Values segment(Lowering& node) {
  Builder& b = node.b;
  const Expr rows = lower::pick(b, node.input(0), node.input(1));
  const Expr ids(b, lower::index_vector(b, node.input(2)));
  const Value count =
      node.input_count() > 3 ? node.input(3) : Expr(b, b.concat({b.ints({0}), ids + 1}, 0)).reduce_all(kMax);
  if (!node.op().starts_with("SparseSegmentSqrtN")) {
    return {segments(b, node.op().starts_with("SparseSegmentSum") ? kSum : kMean, rows, ids, count)};
  }
  const Expr root = segments(b, kSum, ones_for(b, ids, rows.type()), ids, count).max(1).apply(UnaryFn::kSqrt);
  return {segments(b, kSum, rows, ids, count) / root.unsqueeze(iota(1, b.rank(rows)))};
}

Values slice(Lowering& node) {
  Builder& b = node.b;
  const Expr moved = operand(node, 0) - node.input(3);
  const Expr shape = (operand(node, 2) - node.input(3)).max(0).min(node.input(4));
  const Value inside = lower::true_places(b, ((moved >= 0) & (moved < shape)).reduce(kMin, {1}));
  return {b.gather(moved, inside), b.gather(node.input(1), inside), shape};
}

Values concat(Lowering& node) {
  Builder& b = node.b;
  const size_t count = node.input_count() / 3;
  Expr shape = operand(node, 2 * count);
  const Expr axis = Expr(b, lower::index_scalar(b, int_attribute(node, "concat_dim"))) % shape.size(0);
  const Expr along = lower::places(b, shape, 0).equals(axis).to(DType::kInt64);
  Values indices = {node.input(0)};
  for (size_t part = 1; part < count; ++part) {
    indices.push_back(operand(node, part) + shape * along);
    shape = shape + operand(node, 2 * count + part) * along;
  }
  return in_order(b, {b, b.concat(indices, 0)}, b.concat(node.inputs(count, count), 0), shape);
}

// Of a vector: its distinct elements in order, which of those each element is, and how often each appears.
Values distinct(Builder& b, Value vector) {
  const Value sorted = b.gather(vector, lower::sorting_order(b, vector));
  const Values found = b.emit_many(Op::kUnique, {}, {sorted}, {b.encoding(vector), DType::kInt32, DType::kInt32});
  return {found[0], b.emit(Op::kSearchSorted, SearchSortedAttrs{}, {found[0], vector}, DType::kInt32), found[2]};
}

// The threshold applies only where both have an entry.
Values add(Lowering& node) {
  Builder& b = node.b;
  const Expr shape = operand(node, 2);
  const Values cells = distinct(b, ravel(b, {b, b.concat({node.input(0), node.input(3)}, 0)}, shape));
  const Expr sums = segments(b, kSum, b.concat({node.input(1), node.input(4)}, 0), cells[1], b.dim(cells[0], 0));
  const Value stays = Expr(b, cells[2]).equals(1) | (sums.apply(UnaryFn::kAbs) >= node.input(6));
  return {unravel(b, lower::keep(b, cells[0], stays), shape), lower::keep(b, sums, stays), shape};
}

template <ReduceFn kFunction>
Values reduce(Lowering& node) {
  Builder& b = node.b;
  const Expr shape = operand(node, 2);
  const Expr axes = operand(node, 3).reshape({1, -1}) % shape.size(0);
  const Expr is_reduced = lower::places(b, shape, 0).unsqueeze({1}).equals(axes).reduce(kMax, {1});
  const Expr kept = shape.unless(is_reduced, 1);
  const Expr flat = segments(b, kFunction, node.input(1), ravel(b, operand(node, 0).unless(is_reduced, 0), kept),
                             kept.reduce_all(kProduct));
  return {b.reshape(flat, node.flag("keep_dims") ? kept : lower::keep(b, shape, !is_reduced))};
}

Values dense_product(Lowering& node) {
  Builder& b = node.b;
  const int row_axis = node.flag("adjoint_a") ? 1 : 0;
  const Value right = node.flag("adjoint_b") ? b.transpose(node.input(3), {1, 0}) : node.input(3);
  const Expr terms = lower::pick(b, right, operand(node, 0).at(1 - row_axis, 1)) * operand(node, 1).unsqueeze({1});
  return {segments(b, kSum, terms, operand(node, 0).at(row_axis, 1), operand(node, 2).at(row_axis))};
}

Values dense_sum(Lowering& node) {
  return {node.b.emit(Op::kScatterNd, ScatterAttrs{ScatterFn::kAdd}, {node.input(3), node.input(0), node.input(1)})};
}

// The dense tensor broadcasts to the sparse one's shape.
template <BinaryFn kFunction>
Values with_dense(Lowering& node) {
  Builder& b = node.b;
  const Expr dense = operand(node, 3);
  const Expr own(b, b.shape(dense, DType::kInt64));
  const Expr last_axes(b, b.gather(node.input(0), lower::places(b, own, 0) - own.size(0), 1));
  return {operand(node, 1).apply(kFunction, b.gather(dense.flat(), ravel(b, last_axes.min(own - 1), own)))};
}

// Counts each row's values, or sums their weights if there are any.
Value count_bins(const Lowering& node, Expr rows, Expr row_count, Expr values, Expr size, Expr weights) {
  Builder& b = node.b;
  lower::require(b, values >= 0, "a value is negative");
  const Expr bins = (rows.to(values.type()) * size + values).unless(values >= size, -1);
  const Expr given = lower::places(b, values, 0).min(weights.flat().size(0));
  const Expr ones = ones_for(b, values, weights.type());
  const Expr added = node.flag("binary_output") ? ones : lower::pick(b, b.concat({weights.flat(), ones}, 0), given);
  return segments(b, node.flag("binary_output") ? kMax : kSum, added, bins, row_count.to(size.type()) * size);
}

Values sparse_bincount(Lowering& node) {
  Builder& b = node.b;
  const Expr shape = operand(node, 2);
  const Expr is_matrix = shape.size(0) > 1;
  const Expr size = operand(node, 3).reshape({});
  const Value counts = count_bins(node, operand(node, 0).at(0, 1).unless(!is_matrix, 0),
                                  shape.at(0).unless(!is_matrix, 1), operand(node, 1), size, operand(node, 4));
  return {b.reshape(counts, lower::int64_vector(b, {b.slice(shape, 0, 0, -1), size}))};
}

Values ragged_bincount(Lowering& node) {
  const Rows rows = Rows::from_splits(node.b, node.input(0));
  const Expr size = operand(node, 2).reshape({});
  const Value counts = count_bins(node, rows.ids(), rows.count(), operand(node, 1), size, operand(node, 3));
  return {node.b.reshape(counts, lower::int64_vector(node.b, {rows.count(), size}))};
}

// The last axis holds sets; `groups` says which set each value is in.
struct Sets {
  Expr groups;
  Expr values;
  Expr shape;  // without the last axis
};

Sets read_sets(const Lowering& node, size_t first, bool is_sparse) {
  Builder& b = node.b;
  const Expr x = operand(node, first);
  const Expr shape(b, b.slice(is_sparse ? node.input(first + 2) : b.shape(x, DType::kInt64), 0, 0, -1));
  if (is_sparse) return {ravel(b, {b, b.slice(x, 1, 0, -1)}, shape), operand(node, first + 1), shape};
  return {(lower::places(b, x.flat(), 0) / x.size(-1).max(1)).to(DType::kInt64), x.flat(), shape};
}

// A value in a set becomes one number, which sorts as the result must.
Values set_operation(Lowering& node) {
  Builder& b = node.b;
  const bool starts_sparse = node.op().starts_with("Sparse");
  const Sets left = read_sets(node, 0, starts_sparse);
  const Sets right = read_sets(node, starts_sparse ? 3 : 1, !node.op().starts_with("DenseToDense"));
  const Values values = distinct(b, b.concat({left.values, right.values}, 0));
  const Expr base = Expr(b, values[0]).size(0).max(1).to(DType::kInt64);
  const Expr codes = Expr(b, b.concat({left.groups, right.groups}, 0)) * base + b.cast(values[1], DType::kInt64);
  const Values members = distinct(b, codes);
  const Expr is_left = lower::places(b, codes, 0) < left.values.size(0);
  const auto any = [&](Expr mask) {
    return segments(b, kMax, mask.to(DType::kInt32), members[1], b.dim(members[0], 0)) > 0;
  };
  const Expr in_left = any(is_left);
  const Expr in_right = any(!is_left);
  const Value results[] = {in_left & !in_right, in_right & !in_left, in_left & in_right, in_left | in_right};
  const Expr kept =
      lower::keep(b, members[0], results[choice(node, "set_operation", {"a-b", "b-a", "intersection", "union"})]);
  const Rows rows = Rows::from_ids(b, kept / base, left.shape.reduce_all(kProduct));
  return {b.concat({unravel(b, kept / base, left.shape), lower::int64_columns(b, {rows.places()})}, 1),
          b.gather(values[0], kept % base), lower::int64_vector(b, {left.shape, rows.longest()})};
}

constexpr const char* kSetOutputs = "result_indices result_values result_shape";

constexpr Mapping kMappings[] = {
    {"DenseToDenseSetOperation", set_operation, kSetOutputs},
    {"DenseToSparseSetOperation", set_operation, kSetOutputs},
    {"RaggedBincount", ragged_bincount},
    {"SparseAdd", add, "sum_indices sum_values sum_shape"},
    {"SparseBincount", sparse_bincount},
    {"SparseConcat", concat, kSparseOutputs},
    {"SparseDenseCwiseAdd", with_dense<BinaryFn::kAdd>},
    {"SparseDenseCwiseDiv", with_dense<BinaryFn::kDivide>},
    {"SparseDenseCwiseMul", with_dense<BinaryFn::kMultiply>},
    {"SparseFillEmptyRows", fill_empty_rows, "output_indices output_values empty_row_indicator reverse_index_map"},
    {"SparseReduceMax", reduce<kMax>},
    {"SparseReduceSum", reduce<kSum>},
    {"SparseReorder", reorder, kSparseOutputs},
    {"SparseReshape", reshape, "output_indices output_shape"},
    {"SparseSegmentMean", segment},
    {"SparseSegmentMeanWithNumSegments", segment},
    {"SparseSegmentSqrtN", segment},
    {"SparseSegmentSqrtNWithNumSegments", segment},
    {"SparseSegmentSum", segment},
    {"SparseSegmentSumWithNumSegments", segment},
    {"SparseSlice", slice, kSparseOutputs},
    {"SparseTensorDenseAdd", dense_sum},
    {"SparseTensorDenseMatMul", dense_product},
    {"SparseToDense", to_dense},
    {"SparseToSparseSetOperation", set_operation, kSetOutputs},
};

}  // namespace

Mappings sparse_mappings() { return kMappings; }

}  // namespace thimble::tf
