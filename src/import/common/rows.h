// Rows of different lengths, which strings and ragged and sparse tensors all come down to. Indices are int32 vectors.
#pragma once

#include "import/common/expression.h"

namespace thimble::lower {

struct Rows {
  // Where each row starts, and then where the last one ends; of any integer type.
  static Rows from_splits(Builder& b, Value splits);
  static Rows from_lengths(Builder& b, Value lengths);
  // From each element's row, in order.
  static Rows from_ids(Builder& b, Value ids, Value count);
  // `count` rows of one length; both are scalars.
  static Rows regular(Builder& b, Value count, Value length);

  // One for each row.
  Expr starts() const;
  Expr lengths() const;
  // Scalars.
  Expr count() const { return splits.size(0) - 1; }
  Expr longest() const;
  // One for each element: its row, its place in that, and its row's entry in a tensor that has one for each row.
  Expr ids() const;
  Expr places() const;
  Expr spread(Value per_row) const;
  // The int64 indices [N, 2] and shape of the matrix that has these rows.
  Value sparse_indices() const;
  Value sparse_shape() const;
  // With only the elements where a bool vector holds.
  Rows keeping(Value mask) const;

  Builder& b;
  Expr splits;

 private:
  Rows(Builder& builder, Value row_splits) : b(builder), splits(builder, row_splits) {}

  mutable Value ids_ = Value::kAbsent;
};

// The slices of x where a bool vector holds.
Expr keep(Builder& b, Value x, Value mask);
// x[indices] along axis 0.
inline Expr pick(Builder& b, Value x, Value indices) { return {b, b.gather(x, indices)}; }
// Scalars and vectors of any integer type, end to end as int64.
Expr int64_vector(Builder& b, const Values& parts);
// Vectors as the columns of an int64 matrix.
Expr int64_columns(Builder& b, const Values& columns);

// The int32 vector 0, 1, ... for the places along an axis.
Expr places(Builder& b, Value x, int axis);
// The int32 places in a bool vector that hold true.
Expr true_places(Builder& b, Value mask);

}  // namespace thimble::lower
