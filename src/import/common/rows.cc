#include "import/common/rows.h"

#include "import/common/shapes.h"
#include "ops/search.h"

namespace thimble::lower {
namespace {

Value count_below(Builder& b, Value sorted, Value values, bool counts_equal) {
  return b.emit(Op::kSearchSorted, SearchSortedAttrs{counts_equal ? 1 : 0}, {sorted, values}, DType::kInt32);
}

}  // namespace

Rows Rows::from_splits(Builder& b, Value splits) { return {b, index_vector(b, splits)}; }

Rows Rows::from_lengths(Builder& b, Value lengths) {
  const Value after_zero = b.concat({b.ints({0}), index_vector(b, lengths)}, 0);
  return {b, b.emit(Op::kScan, ScanAttrs{}, {after_zero, index_scalar(b, 0)})};
}

Rows Rows::from_ids(Builder& b, Value ids, Value count) {
  const Value bounds = count_up(b, Expr(b, count).to(DType::kInt32) + 1);
  return {b, count_below(b, index_vector(b, ids), bounds, false)};
}

Rows Rows::regular(Builder& b, Value count, Value length) {
  return {b, Expr(b, count_up(b, Expr(b, count) + 1)) * length};
}

Expr Rows::starts() const { return {b, b.slice(splits, 0, 0, -1)}; }

Expr Rows::lengths() const { return Expr(b, b.slice(splits, 0, 1, Builder::kEnd)) - starts(); }

Expr Rows::longest() const { return Expr(b, b.concat({b.ints({0}), lengths()}, 0)).reduce_all(ReduceFn::kMax); }

Expr Rows::ids() const {
  if (ids_ == Value::kAbsent) ids_ = Expr(b, count_below(b, splits, count_up(b, splits.at(-1)), true)) - 1;
  return {b, ids_};
}

Expr Rows::places() const { return lower::places(b, ids(), 0) - spread(splits); }

Expr Rows::spread(Value per_row) const { return pick(b, per_row, ids()); }

Value Rows::sparse_indices() const { return int64_columns(b, {ids(), places()}); }

Value Rows::sparse_shape() const { return int64_vector(b, {count(), longest()}); }

Rows Rows::keeping(Value mask) const {
  return {b, b.gather(from_lengths(b, b.cast(mask, DType::kInt32)).splits, splits)};
}

Expr keep(Builder& b, Value x, Value mask) { return pick(b, x, true_places(b, mask)); }

Expr int64_vector(Builder& b, const Values& parts) {
  Values vectors;
  for (const Value part : parts) vectors.push_back(Expr(b, part).to(DType::kInt64).flat());
  return {b, b.concat(vectors, 0)};
}

Expr int64_columns(Builder& b, const Values& columns) {
  Values matrices;
  for (const Value column : columns) matrices.push_back(Expr(b, column).to(DType::kInt64).unsqueeze({1}));
  return {b, b.concat(matrices, 1)};
}

Expr places(Builder& b, Value x, int axis) { return {b, count_up(b, Expr(b, x).size(axis))}; }

Expr true_places(Builder& b, Value mask) {
  return {b, b.squeeze(b.emit(Op::kNonZero, {}, {mask}, DType::kInt32), {1})};
}

}  // namespace thimble::lower
