// Small steps that many mappings take with their operands.
#pragma once

#include "import/torch/aten/call.h"

namespace thimble::torch {

// The type that PyTorch computes these arguments in. Those that are None do not count.
DType common_type(const Call& c, std::initializer_list<std::string_view> names);
DType common_type(const Call& c, const Data& operands);
// Likewise, but integers give the default float.
DType floating_type(const Call& c, std::initializer_list<std::string_view> names);
// `self`, as a float or complex.
Expr floating_self(const Call& c);

// Whether an argument is this number, as known before the model runs.
bool is_exactly(const Datum& datum, double number);
// x times, or plus, an argument. Neither adds a node for one that changes nothing.
Expr scaled(const Call& c, Expr x, std::string_view factor);
Expr shifted(const Call& c, Expr x, std::string_view term);

// PyTorch's own refusals.
void require_rank(const Call& c, Value x, int lowest, int highest);
void require_same_type(const Call& c, Value first, Value second);
void require_indices(const Call& c, Value x);

// x, or a vector if it has rank 0; and the result of working along that vector, with rank 0 again.
Expr with_an_axis(const Call& c, Value x);
Expr like_rank_zero(const Call& c, Value result, Value x);

// x, as broadcast to the shape of another.
Expr broadcast_like(const Call& c, Value x, Value model);
// The shape that all broadcast to.
Value broadcast_shape(const Call& c, const Values& all);
// 0, 1, ... along an axis of x, as an int64 vector.
Expr places_along(const Call& c, Value x, int axis);
// A vector, shaped to broadcast along that axis of x.
Expr along_axis(const Call& c, Value vector, Value x, int axis);
// x's shape, with axes [first, last) replaced by a vector.
Value shape_with(const Call& c, Value x, int first, int last, Value replacement);

// Runs a layer for [N, C, spatial...] on an x that may lack the N.
class Batched {
 public:
  Batched(const Call& c, Value x, int spatial_axes);
  Value input() const { return input_; }
  Value like_input(Value x) const { return lacks_batch_ ? b_.unsqueeze(x, {0}) : x; }
  Value result(Value x) const { return lacks_batch_ ? b_.squeeze(x, {0}) : x; }

 private:
  Builder& b_;
  bool lacks_batch_;
  Value input_;
};

// x times the transpose of a weight, plus a bias that may be absent.
Expr linear(const Call& c, Value x, Value weight, Value bias);

}  // namespace thimble::torch
