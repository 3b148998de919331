#include "import/common/shapes.h"

#include "graph/known_elements.h"
#include "import/common/expression.h"
#include "ops/movement.h"

namespace thimble::lower {

int positive_axis(const Builder& b, Value x, int axis) {
  const int rank = b.rank(x);
  expect(axis >= -rank && axis < rank, "axis {} is out of range for {} dimensions", axis, rank);
  return axis < 0 ? axis + rank : axis;
}

Value with_rank(Builder& b, Value x, int rank) {
  // A transpose that moves nothing checks the rank at each run.
  if (!b.has_rank(x)) x = b.transpose(x, iota(0, rank));
  expect(b.rank(x) == rank, "the input must have {} dimensions, not {}", rank, b.rank(x));
  return x;
}

Dims constant_ints(const Builder& b, Value value, const char* what) {
  std::optional<Dims> values = b.known_ints(value);
  if (!values) values = all_known(known_elements(b.graph(), value));
  if (!values) throw Error(unsupported("{} must be known before the model runs", what));
  return *values;
}

Value index_vector(Builder& b, Value value) {
  if (const std::optional<Dims> known = b.known_ints(value)) return b.ints(*known);
  Expr vector(b, b.has_rank(value) && b.rank(value) == 1 ? value : b.reshape(value, Dims{-1}));
  if (max_value(b.type(value)) > INT32_MAX) vector = vector.min(INT32_MAX).max(INT32_MIN);
  return b.cast(vector, DType::kInt32);
}

Value index_scalar(Builder& b, int64_t value) { return b.scalar(static_cast<double>(value), DType::kInt32); }

Value dims_of(Builder& b, Value x, int64_t first, int64_t last) {
  if (const std::optional<Dims>& dims = b.info(x).dims) {
    const SliceRange range(std::ssize(*dims), first, last, 1);
    const Dims part(dims->begin() + range.first, dims->begin() + range.first + range.count);
    if (std::count(part.begin(), part.end(), kUnknownDim) == 0) return b.ints(part);
  }
  return b.slice(b.shape(x), 0, first, last);
}

Value product_of(Builder& b, Value vector) {
  return b.static_dim(vector, 0) == 1 ? vector : b.reduce(ReduceFn::kProduct, vector, Value::kAbsent, true);
}

Value rank_of(Builder& b, Value x, DType type) {
  return b.has_rank(x) ? b.scalar(b.rank(x), type) : b.reshape(b.shape(b.shape(x), type), Dims{});
}

Value element_count(Builder& b, Value x, DType type) {
  return b.reduce(ReduceFn::kProduct, b.shape(x, type), Value::kAbsent, false);
}

Value count_up(Builder& b, Value count) {
  return b.emit(Op::kRange, {}, {index_scalar(b, 0), count, index_scalar(b, 1)});
}

Value extend_with_ones(Builder& b, Value vector, Value length, bool at_start) {
  const Expr added = Expr(b, index_vector(b, length)) - b.dim(vector, 0);
  const Value amounts = added * b.ints(at_start ? Dims{1, 0} : Dims{0, 1});
  return b.emit(Op::kPad, PadAttrs{}, {vector, amounts, scalar_like(b, vector, 1)});
}

Value broadcast_args(Builder& b, Value first, Value second) {
  const Expr length = Expr(b, b.dim(first, 0)).max(b.dim(second, 0));
  const Expr one(b, extend_with_ones(b, first, length, true));
  const Expr other(b, extend_with_ones(b, second, length, true));
  const Expr result = other.where(one.equals(1), one);
  // Where the two clash, the index is out of range and the run fails.
  const Expr index = length.with(count_up(b, length)).where(other.equals(1) | other.equals(result), length);
  return b.gather(result, index);
}

Value zero(Builder& b, const Encoding& encoding) {
  if (encoding.type == DType::kString) return b.constant(encoding, {}, Constant::own(std::vector<std::string>(1)));
  if (encoding.type == DType::kComplex64) return b.constant(encoding, {}, Constant::own(std::vector<float>(2)));
  return b.scalar(0, encoding);
}

Value zeros_like(Builder& b, Value x) { return b.broadcast(zero(b, b.encoding(x)), b.shape(x)); }

}  // namespace thimble::lower
