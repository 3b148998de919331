#include "import/common/matrices.h"

#include "import/common/arranging.h"
#include "import/common/expression.h"
#include "import/common/shapes.h"
#include "ops/conv.h"
#include "ops/matmul.h"

namespace thimble::lower {
namespace {

// Where the diagonals of a matrix lie in their packed form. A diagonal is named by column - row.
class Band {
 public:
  Band(Builder& b, const Diagonals& which, Value rows, Value columns)
      : b_(b), which_(which), rows_(b, rows), columns_(b, columns), longest_(length(high(), low())) {
    expect(which.low <= which.high && which.low > -(1 << 30) && which.high < (1 << 30),
           "diagonals {} to {} are out of order or out of range", which.low, which.high);
  }

  // The matrices that have these diagonals, and `background` elsewhere.
  Value unpack(Value diagonals, Value background) const {
    const Expr row = rows_.with(count_up(b_, rows_)).column();
    const Expr column = rows_.with(count_up(b_, columns_));
    const Expr diagonal = column - row;
    const Expr is_inside = (diagonal >= low()) & (diagonal <= high());
    const Expr place = (high() - diagonal) * longest_ + row.min(column) + indent(diagonal);
    return pick(flatten(diagonals, is_single() ? 1 : 2, longest_ * count()), place, is_inside, background);
  }

  Value pack(Value matrices, Value padding) const {
    const Expr diagonal = is_single() ? high() : high() - rows_.with(count_up(b_, count())).column();
    const Expr step = rows_.with(count_up(b_, longest_)) - indent(diagonal);
    const Expr is_inside = (step >= 0) & (step < length(diagonal, diagonal));
    const Expr place = (step - diagonal.min(0)) * columns_ + step + diagonal.max(0);
    return pick(flatten(matrices, 2, rows_ * columns_), place, is_inside, padding);
  }

 private:
  bool is_single() const { return which_.low == which_.high; }
  Expr low() const { return rows_.with(index_scalar(b_, which_.low)); }
  Expr high() const { return rows_.with(index_scalar(b_, which_.high)); }
  Expr count() const { return high() - low() + 1; }

  // The longest of the diagonals from `lowest` to `highest`.
  Expr length(Expr highest, Expr lowest) const { return (rows_ + highest.min(0)).min(columns_ - lowest.max(0)); }

  // The padding before a diagonal in its row.
  Expr indent(Expr diagonal) const {
    const Expr is_right =
        diagonal.with(which_.upper_align_right ? 1 : 0).where(diagonal > 0, which_.lower_align_right ? 1 : 0);
    return (longest_ - length(diagonal, diagonal)) * is_right;
  }

  Value flatten(Value x, int axes, Value size) const {
    return b_.reshape(x, b_.concat({dims_of(b_, x, 0, -axes), size}, 0));
  }

  Value pick(Value flat, Expr place, Value is_inside, Value outside) const {
    if (outside == Value::kAbsent) outside = zero(b_, b_.encoding(flat));
    return b_.select(is_inside, b_.gather(flat, place.where(is_inside, 0), -1), outside);
  }

  Builder& b_;
  Diagonals which_;
  Expr rows_;
  Expr columns_;
  Expr longest_;
};

// Which diagonal each element of x's matrices is on.
Expr diagonals_of(Builder& b, Value x) {
  return Expr(b, count_up(b, b.dim(x, -1))) - Expr(b, count_up(b, b.dim(x, -2))).column();
}

}  // namespace

Value matmul(Builder& b, Value left, Value right, bool transpose_left, bool transpose_right,
             const std::optional<Encoding>& output) {
  if (b.is_constant(right) && b.rank(right) == 2 && (!transpose_left || b.has_rank(left))) {
    const Value x = transpose_left ? move_axis(b, left, -1, -2) : left;
    const Value weights = transpose_right ? right : b.transpose(right, {1, 0});
    return b.emit(Op::kFullyConnected, FullyConnectedAttrs{}, {x, weights}, output);
  }
  return b.emit(Op::kMatMul, MatMulAttrs{transpose_left ? 1 : 0, transpose_right ? 1 : 0}, {left, right}, output);
}

Value matrix_diag(Builder& b, Value diagonals, const Diagonals& which, Value rows, Value columns, Value background) {
  const auto given = [&](Value size) { return Expr(b, size == Value::kAbsent ? b.ints({-1}) : index_vector(b, size)); };
  const Expr length(b, b.dim(diagonals, -1));
  const Expr fewest_rows = length - index_scalar(b, std::min<int64_t>(which.high, 0));
  const Expr fewest_columns = length + index_scalar(b, std::max<int64_t>(which.low, 0));
  const Expr height = given(rows);
  const Expr width = given(columns);
  const Expr square = fewest_rows.max(fewest_columns).where((height < 0) & (width < 0), 0);
  return Band(b, which, height.where(height >= 0, fewest_rows.max(square)),
              width.where(width >= 0, fewest_columns.max(square)))
      .unpack(diagonals, background);
}

Value matrix_set_diag(Builder& b, Value x, Value diagonals, const Diagonals& which) {
  return Band(b, which, b.dim(x, -2), b.dim(x, -1)).unpack(b.cast(diagonals, b.encoding(x)), x);
}

Value matrix_diag_part(Builder& b, Value x, const Diagonals& which, Value padding) {
  return Band(b, which, b.dim(x, -2), b.dim(x, -1)).pack(x, padding);
}

Value band_part(Builder& b, Value x, Value lower, Value upper) {
  const Expr diagonal = diagonals_of(b, x);
  const auto within = [&](Expr distance, Value limit) { return (distance <= limit) | (Expr(b, limit) < 0); };
  return b.select(within(-diagonal, lower) & within(diagonal, upper), x, zero(b, b.encoding(x)));
}

Value triangle(Builder& b, Value x, Value diagonal, bool upper) {
  const Expr is_kept =
      diagonals_of(b, x).apply(upper ? CompareFn::kGreaterEqual : CompareFn::kLessEqual, index_vector(b, diagonal));
  return b.select(is_kept, x, zero(b, b.encoding(x)));
}

}  // namespace thimble::lower
