// Matrix products and linear algebra.
#include "import/common/matrices.h"
#include "import/torch/aten/operands.h"
#include "import/torch/aten/ops/mappings.h"

namespace thimble::torch {
namespace {

// A vector is a row on the left and a column on the right.
Expr product(const Call& c, Value left, Value right) {
  Builder& b = c.b;
  require_same_type(c, left, right);
  const auto is_vector = [&](Value x) { return b.has_rank(x) && b.rank(x) == 1; };
  Dims added;
  if (is_vector(left)) added.push_back(-2);
  if (is_vector(right)) added.push_back(-1);
  const Value matrices = lower::matmul(b, is_vector(left) ? b.unsqueeze(left, {0}) : left,
                                       is_vector(right) ? b.unsqueeze(right, {1}) : right, false, false);
  return c.expr(b.squeeze(matrices, added));
}

Value matmul(Call& c) { return product(c, c.self(), c.value(c.has("mat2") ? "mat2" : "other")); }

// With a beta of 0, even a NaN in `self` is left out.
Value add_to_self(const Call& c, Expr products) {
  const Expr sum = scaled(c, products, "alpha");
  return is_exactly(c["beta"], 0) ? sum : sum + scaled(c, c.self(), "beta");
}

Value add_product(Call& c) { return add_to_self(c, product(c, c.value("mat1"), c.value("mat2"))); }

Value add_summed_products(Call& c) {
  return add_to_self(c, product(c, c.value("mat1"), c.value("mat2")).reduce(ReduceFn::kSum, {0}));
}

Value dense(Call& c) {
  const Expr weight = c.value("weight");
  const bool has_plain_bias = !c.has("bias") || c.b.info(c.value("bias")).dims == Dims{c.b.static_dim(weight, 0)};
  if (c.b.rank(weight) == 2 && has_plain_bias) return linear(c, c.self(), weight, c.optional("bias"));
  return shifted(c, c.b.rank(weight) == 2 ? linear(c, c.self(), weight, Value::kAbsent) : product(c, c.self(), weight),
                 "bias");
}

Value bilinear(Call& c) {
  const Value sums =
      lower::einsum(c.b, "...i,oij,...j->...o", {c.value("input1"), c.value("weight"), c.value("input2")});
  return shifted(c, c.expr(sums), "bias");
}

Value outer(Call& c) {
  const DType type = common_type(c, {"self", "vec2"});
  return c.value("self", type).column() * c.value("vec2", type);
}

Value tensordot(Call& c) {
  const Expr left = c.self();
  const Expr right = c.value("other");
  const Dims left_axes = c.axes("dims_self", left);
  const Dims right_axes = c.axes("dims_other", right);
  expect(left_axes.size() == right_axes.size(), "the dimensions to sum over must come in pairs");
  std::string first = std::string("abcdefgh").substr(0, c.b.rank(left));
  std::string second = std::string("ijklmnop").substr(0, c.b.rank(right));
  std::string result = first + second;
  for (size_t pair = 0; pair < left_axes.size(); ++pair) {
    const char label = first.at(static_cast<size_t>(left_axes[pair]));
    std::erase(result, label);
    std::erase(result, std::exchange(second.at(static_cast<size_t>(right_axes[pair])), label));
  }
  return lower::einsum(c.b, first + ',' + second + "->" + result, {left, right});
}

Value einsum(Call& c) {
  std::string equation = c.text("equation");
  std::erase(equation, ' ');
  return lower::einsum(c.b, equation, c.values("tensors"));
}

Value cross(Call& c) {
  const Value shape = broadcast_shape(c, {c.self(), c.value("other")});
  const Value left = c.b.broadcast(c.self(), shape);
  const Value right = c.b.broadcast(c.value("other"), shape);
  int axis = c.has("dim") ? c.axis("dim", left) : 0;
  // By default, the first that has three elements.
  while (!c.has("dim") && !is_exactly(c.size(left, axis), 3)) {
    if (c.b.static_dim(left, axis++) == kUnknownDim) throw Error(unsupported("open dimensions need the argument dim"));
  }
  const auto next = [&](Value x) { return c.expr(c.b.gather(x, c.b.ints({1, 2, 0}), axis)); };
  return next(c.expr(left) * next(right) - next(left) * right);
}

// The solution, and the determinant's sign and the logarithm of its magnitude.
Values solve(const Call& c, Value right_side) {
  const DType type = c.self().type();
  const Values results = c.b.emit_many(Op::kSolve, {}, {c.self(), right_side}, {type, type, type});
  const int rank = c.b.rank(c.self());
  c.b.assume_dims(results[0],
                  Dims(right_side == Value::kAbsent ? rank : std::max(rank, c.b.rank(right_side)), kUnknownDim));
  for (const Value one : {results[1], results[2]}) c.b.assume_dims(one, Dims(std::max(rank - 2, 0), kUnknownDim));
  return results;
}

Value inverse(Call& c) {
  const Expr places = places_along(c, c.self(), -1);
  return solve(c, places.column().equals(places).to(c.self().type()))[0];
}

Value solve_system(Call& c) {
  const Expr given = c.value("B");
  if (!c.flag("left")) throw Error(unsupported("solving from the right is not supported"));
  const bool is_vector = c.b.rank(given) == 1 || (c.b.rank(given) == c.b.rank(c.self()) - 1 &&
                                                  c.b.static_dim(given, 0) == c.b.static_dim(c.self(), 0) &&
                                                  c.b.static_dim(given, -1) == c.b.static_dim(c.self(), -1));
  return is_vector ? c.b.squeeze(solve(c, given.column())[0], {-1}) : solve(c, given)[0];
}

Value determinant(Call& c) {
  const Values results = solve(c, Value::kAbsent);
  return c.expr(results[2]).apply(UnaryFn::kExp) * results[1];
}

Datum sign_and_log_determinant(Call& c) {
  const Values results = solve(c, Value::kAbsent);
  return c.tuple({results[1], results[2]});
}

constexpr Mapping kMappings[] = {
    {"addbmm", "self mat1 mat2 beta? alpha?", add_summed_products},
    {"addmm addmv baddbmm", "self mat1 mat2 beta? alpha?", add_product},
    {"bilinear", "input1 input2 weight bias?", bilinear},
    {"bmm mm", "self mat2", matmul},
    {"cross", "self other dim?", cross},
    {"dot linalg_matmul matmul mv", "self other", matmul},
    {"einsum", "equation:s tensors path?", einsum},
    {"ger outer", "self vec2", outer},
    {"inverse linalg_inv", "self", inverse},
    {"det linalg_det", "self", determinant},
    {"linalg_cross", "self other dim=-1", cross},
    {"linalg_slogdet slogdet", "self", sign_and_log_determinant},
    {"linalg_solve", "self B left=1", solve_system},
    {"linear", "self weight bias?", dense},
    {"tensordot", "self other dims_self dims_other", tensordot},
    {"trace", "self", [](Call& c) { return c.aten("sum", {c.aten("diagonal", {c["self"]})}); }},
};

}  // namespace

Mappings product_mappings() { return kMappings; }

}  // namespace thimble::torch
