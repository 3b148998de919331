#include "import/torch/aten/operands.h"

#include "import/common/complex.h"
#include "import/common/shapes.h"
#include "import/torch/aten/types.h"
#include "ops/conv.h"

namespace thimble::torch {

DType common_type(const Call& c, const Data& operands) {
  using enum Promotion::Standing;
  Promotion promotion;
  for (const Datum& operand : operands) {
    if (operand.is_none()) continue;
    const ValueInfo& info = c.b.info(operand.value(c.scope));
    if (info.encoding.is_quantized()) throw Error(unsupported("this is not supported on a quantized tensor"));
    const bool is_weak = operand.is_number() ? !c.is_on_numbers() : operand.as_tensor().wraps_number();
    promotion.add(info.encoding.type, is_weak ? kNumber : info.dims == Dims() ? kRankZero : kTensor);
  }
  return promotion.result();
}

DType common_type(const Call& c, std::initializer_list<std::string_view> names) {
  Data operands;
  for (const std::string_view name : names) operands.push_back(c[name]);
  return common_type(c, operands);
}

DType floating_type(const Call& c, std::initializer_list<std::string_view> names) {
  const DType type = common_type(c, names);
  if (is_float(type) || type == DType::kComplex64) return type;
  return c.is_on_numbers() ? DType::kFloat64 : DType::kFloat32;
}

Expr floating_self(const Call& c) { return c.value("self", floating_type(c, {"self"})); }

bool is_exactly(const Datum& datum, double number) {
  return datum.is_number() && datum.is_known() && datum.as_real() == number;
}

Expr scaled(const Call& c, Expr x, std::string_view factor) {
  if (!c.has(factor) || is_exactly(c[factor], 1)) return x;
  return c.expr(lower::binary(c.b, BinaryFn::kMultiply, x, c.value(factor, x.type())));
}

Expr shifted(const Call& c, Expr x, std::string_view term) {
  return !c.has(term) || is_exactly(c[term], 0) ? x : x + c.value(term, x.type());
}

void require_rank(const Call& c, Value x, int lowest, int highest) {
  expect(c.b.rank(x) >= lowest && c.b.rank(x) <= highest,
         "a tensor of {} dimensions is given, where {} to {} are needed", c.b.rank(x), lowest, highest);
}

void require_same_type(const Call& c, Value first, Value second) {
  expect(
      c.b.type(first) == c.b.type(second) || c.b.encoding(first).is_quantized() || c.b.encoding(second).is_quantized(),
      "the operands are {} and {}, but must have one type", c.b.type(first), c.b.type(second));
}

void require_indices(const Call& c, Value x) {
  expect(is_integer(c.b.type(x)), "indices must be integers, not {}", c.b.type(x));
}

Expr with_an_axis(const Call& c, Value x) { return c.b.info(x).dims == Dims() ? c.expr(x).flat() : c.expr(x); }

Expr like_rank_zero(const Call& c, Value result, Value x) {
  return c.b.info(x).dims == Dims() ? c.expr(result).reshape({}) : c.expr(result);
}

Expr broadcast_like(const Call& c, Value x, Value model) {
  const bool is_alike = c.b.info(x).has_static_shape() && c.b.info(x).dims == c.b.info(model).dims;
  return c.expr(is_alike || x == model ? x : c.b.broadcast(x, c.b.shape(model)));
}

Value broadcast_shape(const Call& c, const Values& all) {
  // Only the shape of this is read.
  Value blank = c.b.scalar(0, DType::kBool);
  for (const Value one : all) blank = c.b.broadcast(blank, c.b.shape(one));
  return c.b.shape(blank);
}

Expr places_along(const Call& c, Value x, int axis) {
  return c.expr(lower::count_up(c.b, c.b.dim(x, axis))).to(kIndex);
}

Expr along_axis(const Call& c, Value vector, Value x, int axis) {
  return c.expr(vector).unsqueeze(iota(1, c.b.rank(x) - lower::positive_axis(c.b, x, axis)));
}

Value shape_with(const Call& c, Value x, int first, int last, Value replacement) {
  Builder& b = c.b;
  return b.concat({lower::dims_of(b, x, 0, first), b.cast(replacement, DType::kInt32), lower::dims_of(b, x, last)}, 0);
}

Batched::Batched(const Call& c, Value x, int spatial_axes)
    : b_(c.b), lacks_batch_(c.b.rank(x) == spatial_axes + 1), input_(like_input(x)) {
  require_rank(c, x, spatial_axes + 1, spatial_axes + 2);
}

Expr linear(const Call& c, Value x, Value weight, Value bias) {
  require_same_type(c, x, weight);
  return c.expr(c.b.emit(Op::kFullyConnected, FullyConnectedAttrs{}, {x, weight, bias}));
}

}  // namespace thimble::torch
