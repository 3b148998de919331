#include "import/common/lists.h"

#include "import/common/expression.h"
#include "import/common/shapes.h"
#include "import/common/text.h"
#include "ops/movement.h"

namespace thimble::lower {

Value bare_list(Builder& b) { return text_vector(b, {""}); }

Value empty_list(Builder& b, Value item_shape) {
  return write_list(b, {ListPart::kShape}, bare_list(b), b.cast(item_shape, DType::kInt32));
}

Value item_shape(Builder& b, const std::optional<Dims>& dims) { return dims ? b.ints(*dims) : index_scalar(b, -1); }

Value list_length(Builder& b, Value list) { return Expr(b, b.reshape(b.shape(list), Dims{})) - 1; }

Value resize_list(Builder& b, Value list, Value length) {
  const Expr added = Expr(b, index_vector(b, length)) - list_length(b, list);
  return b.emit(Op::kPad, PadAttrs{}, {list, b.reshape(added * b.ints({0, 1}), Dims{1, 2})});
}

Value write_list(Builder& b, const ListAttrs& attrs, Value list, Value values, Value indices) {
  const Value written = b.emit(Op::kListWrite, attrs, {list, values, indices});
  b.assume_dims(written, {kUnknownDim});
  return written;
}

Values read_list(Builder& b, ListPart part, DType type, Value list, Value indices, Value shape) {
  const Values read =
      b.emit_many(Op::kListRead, encode_attrs(ListAttrs{part}), {list, indices, shape}, {type, DType::kInt64});
  b.assume_dims(read[1], {kUnknownDim});
  if (shape == Value::kAbsent || !b.has_rank(shape) || b.rank(shape) != 1) return read;
  const int64_t rank = b.static_dim(shape, 0);
  if (rank < 0 || rank > kMaxRank || (indices != Value::kAbsent && !b.has_rank(indices))) return read;
  Dims dims = b.known_ints(shape).value_or(Dims(rank, kUnknownDim));
  if (part == ListPart::kRuns && !dims.empty()) dims.erase(dims.begin());
  if (indices == Value::kAbsent || b.rank(indices) > 0)
    dims.insert(dims.begin(), indices == Value::kAbsent ? kUnknownDim : b.static_dim(indices, 0));
  b.assume_dims(read[0], dims);
  return read;
}

}  // namespace thimble::lower
