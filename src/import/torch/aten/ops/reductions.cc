// Sums, moments, norms and running totals.
#include "import/common/complex.h"
#include "import/common/shapes.h"
#include "import/torch/aten/operands.h"
#include "import/torch/aten/ops/mappings.h"

namespace thimble::torch {
namespace {

using enum ReduceFn;

// Over `dim`; over every axis if that is None or empty.
class Reducer {
 public:
  Reducer(const Call& c, Value x) : Reducer(c, x, c.axes("dim", x), c.flag("keepdim")) {}
  Reducer(const Call& c, Value x, const Dims& axes, bool keeps_dims)
      : b_(c.b),
        axes_(axes.empty() || b_.info(x).dims == Dims() ? Value::kAbsent : b_.ints(axes)),
        keeps_(keeps_dims) {}

  Expr operator()(ReduceFn function, Value x) const { return apply(function, x, keeps_); }
  Expr kept(ReduceFn function, Value x) const { return apply(function, x, true); }
  Expr magnitude(Value x) const { return {b_, lower::magnitude(b_, x)}; }
  // How many elements each result takes in.
  Expr count(Expr x) const {
    const Value sizes = axes_ == Value::kAbsent ? b_.shape(x) : b_.gather(b_.shape(x), axes_);
    return Expr(b_, sizes).reduce_all(kProduct);
  }

 private:
  Expr apply(ReduceFn function, Value x, bool keeps_dims) const {
    if (b_.type(x) != DType::kComplex64) return {b_, b_.reduce(function, x, axes_, keeps_dims)};
    if (function != kSum && function != kMean) throw Error(unsupported("this is not supported on complex numbers"));
    return {b_, lower::make_complex(b_, apply(function, lower::real_part(b_, x), keeps_dims),
                                    apply(function, lower::imaginary_part(b_, x), keeps_dims))};
  }

  Builder& b_;
  Value axes_;
  bool keeps_;
};

// Integers are summed and multiplied as int64.
Expr accumulated_self(const Call& c) {
  const DType type = common_type(c, {"self"});
  return c.value("self", c.dtype(is_integer(type) || type == DType::kBool ? kIndex : type));
}

template <ReduceFn kFunction>
Value accumulate(Call& c) {
  return Reducer(c, c.self())(kFunction, accumulated_self(c));
}

template <ReduceFn kFunction>
Value extreme(Call& c) {
  return Reducer(c, c.self())(kFunction, c.self());
}

Value mean(Call& c) {
  const Expr x = c.has("dtype") ? c.value("self", c.dtype({})) : c.self();
  expect(!is_integer(x.type()) || c.b.encoding(x).is_quantized(), "a mean needs floats, not {}", x.type());
  return Reducer(c, x)(kMean, x);
}

template <ReduceFn kFunction>
Value truth(Call& c) {
  const Expr x = c.value("self", DType::kBool);
  const bool has_no_axes = c["dim"].is_sequence() && c["dim"].items().empty();
  const Expr result = has_no_axes ? x : Reducer(c, x)(kFunction, x);
  return c.self().type() == DType::kUInt8 ? result.to(DType::kUInt8) : result;
}

Value count_nonzero(Call& c) { return Reducer(c, c.self())(kSum, c.value("self", DType::kBool).to(kIndex)); }

Value sum_of_numbers(Call& c) {
  const Expr x = accumulated_self(c);
  return Reducer(c, x)(kSum, x.unless(x.apply(UnaryFn::kIsNan), 0));
}

Value mean_of_numbers(Call& c) {
  const Expr x = accumulated_self(c);
  return c.expr(sum_of_numbers(c)) / Reducer(c, x)(kSum, (!x.apply(UnaryFn::kIsNan)).to(kIndex));
}

Value log_sum_exp(Call& c) {
  const Expr x = floating_self(c);
  const Reducer reduce(c, x);
  const Expr highest = reduce.kept(kMax, x);
  const Expr shift = highest.where(highest.apply(UnaryFn::kIsFinite), 0);
  return reduce(kSum, (x - shift).apply(UnaryFn::kExp)).apply(UnaryFn::kLog) + reduce(kMax, shift);
}

template <bool kIsRoot>
Value spread(Call& c) {
  const Expr x = c.self();
  expect(is_float(x.type()), "a variance needs floats, not {}", x.type());
  const Reducer reduce(c, x);
  const Expr squares = (x - reduce.kept(kMean, x)).apply(UnaryFn::kSquare);
  const double correction = c.real(c.has("unbiased") ? "unbiased" : "correction");
  const Expr variance = correction == 0
                            ? reduce(kMean, squares)
                            : reduce(kSum, squares) / (reduce.count(x).to(DType::kFloat32) - correction).max(0);
  return kIsRoot ? variance.apply(UnaryFn::kSqrt) : variance;
}

template <bool kIsRoot>
Datum spread_and_mean(Call& c) {
  return c.tuple({spread<kIsRoot>(c), mean(c)});
}

Expr norm_of(const Reducer& reduce, Expr x, double order) {
  if (order == 2 && x.type() != DType::kComplex64) return reduce(kSum, x.apply(UnaryFn::kSquare)).apply(UnaryFn::kSqrt);
  const Expr size = reduce.magnitude(x);
  if (std::isinf(order)) return reduce(order > 0 ? kMax : kMin, size);
  if (order == 0) return reduce(kSum, size.to(DType::kBool).to(size.type()));
  if (order == 1) return reduce(kSum, size);
  return reduce(kSum, size.apply(BinaryFn::kPower, order)).apply(BinaryFn::kPower, 1 / order);
}

Value vector_norm(Call& c) {
  const Expr x = c.value("self", c.dtype(c.self().type()));
  expect(!is_integer(x.type()), "a norm needs floats, not {}", x.type());
  return norm_of(Reducer(c, x), x, c.has("p") ? c.real("p") : c.has("ord") ? c.real("ord") : 2);
}

// Of matrices: Frobenius's, or the greatest or least sum of a row or column.
Value matrix_norm(Call& c, const Dims& axes) {
  const Expr x = c.value("self", c.dtype(c.self().type()));
  const Reducer both(c, x, axes, c.flag("keepdim"));
  if (!c["ord"].is_number()) {
    c.choice("ord", {"fro"});
    return norm_of(both, x, 2);
  }
  const double order = c.real("ord");
  if (std::abs(order) != 1 && !std::isinf(order)) throw Error(unsupported("spectral norms are not supported"));
  return both(order > 0 ? kMax : kMin, norm_of(Reducer(c, x, {axes.at(std::isinf(order) ? 1 : 0)}, true), x, 1));
}

Value any_norm(Call& c) {
  const Dims axes = c.has("dim") ? c.axes("dim", c.self()) : iota(0, c.b.rank(c.self()));
  return c.has("ord") && axes.size() == 2 ? matrix_norm(c, axes) : vector_norm(c);
}

Value cosine_similarity(Call& c) {
  const DType type = floating_type(c, {"x1", "x2"});
  const Values both = {c.value("x1", type), c.value("x2", type)};
  const auto direction = [&](Value given) {
    const Expr x = c.expr(c.b.broadcast(given, broadcast_shape(c, both)));
    return x / norm_of(Reducer(c, x, c.axes("dim", x), true), x, 2).max(c.real("eps"));
  };
  const Expr products = direction(both[0]) * direction(both[1]);
  return Reducer(c, products)(kSum, products);
}

Value distance(const Call& c, Expr gaps) {
  return norm_of(Reducer(c, gaps, {-1}, c.flag("keepdim")), gaps, c.real("p"));
}

Value all_distances(const Call& c, Expr first, Expr second) {
  return distance(c, first.unsqueeze({-2}) - second.unsqueeze({-3}));
}

Value distances_within(Call& c) {
  const Expr rows = places_along(c, c.self(), 0);
  const Value pairs = c.b.emit(Op::kNonZero, {}, {rows.column() < rows}, kIndex);
  const auto row = [&](int side) { return c.expr(c.b.gather(c.self(), c.expr(pairs).at(side, 1))); };
  return distance(c, row(0) - row(1));
}

template <ReduceFn kFunction>
Value running(Call& c) {
  const Expr x = accumulated_self(c);
  const Value axis = lower::index_scalar(c.b, c.axis("dim", x));
  return like_rank_zero(c, c.b.emit(Op::kScan, ScanAttrs{kFunction}, {with_an_axis(c, x), axis}), x);
}

// The values, and where each last stood.
template <ReduceFn kFunction>
Datum running_extreme(Call& c) {
  const Expr x = with_an_axis(c, c.self());
  const int axis = c.axis("dim", x);
  const auto scan = [&](ReduceFn function, Value over) {
    return c.b.emit(Op::kScan, ScanAttrs{function}, {over, lower::index_scalar(c.b, axis)});
  };
  const Value best = scan(kFunction, x);
  const Expr places =
      along_axis(c, places_along(c, x, axis), x, axis).where(x.equals(best) | x.apply(UnaryFn::kIsNan), 0);
  return c.tuple({like_rank_zero(c, best, c.self()), like_rank_zero(c, scan(kMax, places), c.self())});
}

constexpr const char* kBiased = "self unbiased:b";
constexpr const char* kBiasedAlong = "self dim unbiased:b keepdim?";
constexpr const char* kCorrected = "self dim? correction=1 keepdim?";

constexpr Mapping kMappings[] = {
    {"all", "self dim? keepdim?", truth<kMin>},
    {"amax", "self dim? keepdim?", extreme<kMax>},
    {"amin", "self dim? keepdim?", extreme<kMin>},
    {"aminmax", "self dim? keepdim?", [](Call& c) { return c.tuple({extreme<kMin>(c), extreme<kMax>(c)}); }},
    {"any", "self dim? keepdim?", truth<kMax>},
    {"cdist _cdist_forward", "x1 x2 p=2 compute_mode?",
     [](Call& c) { return all_distances(c, c.value("x1"), c.value("x2")); }},
    {"cosine_similarity", "x1 x2 dim=1 eps=1e-8", cosine_similarity},
    {"count_nonzero", "self dim?", count_nonzero},
    {"cummax", "self dim", running_extreme<kMax>},
    {"cummin", "self dim", running_extreme<kMin>},
    {"cumprod", "self dim dtype?", running<kProduct>},
    {"cumsum", "self dim dtype?", running<kSum>},
    {"frobenius_norm", "self dim? keepdim?", vector_norm},
    {"linalg_matrix_norm", "self ord=fro dim? keepdim? dtype?",
     [](Call& c) { return matrix_norm(c, c.has("dim") ? c.axes("dim", c.self()) : Dims{-2, -1}); }},
    {"linalg_norm", "self ord? dim? keepdim? dtype?", any_norm},
    {"linalg_vector_norm", "self ord? dim? keepdim? dtype?", vector_norm},
    {"logsumexp", "self dim keepdim?", log_sum_exp},
    {"max", "self", extreme<kMax>},
    {"mean", "self dim? keepdim? dtype?", mean},
    {"min", "self", extreme<kMin>},
    {"nanmean", "self dim? keepdim? dtype?", mean_of_numbers},
    {"nansum", "self dim? keepdim? dtype?", sum_of_numbers},
    {"norm", "self p? dim? keepdim? dtype?", vector_norm},
    {"pairwise_distance", "x1 x2 p=2 eps=1e-6 keepdim?",
     [](Call& c) { return distance(c, c.value("x1") - c.value("x2") + c.real("eps")); }},
    {"pdist _pdist_forward", "self p=2", distances_within},
    {"prod", "self dim? keepdim? dtype?", accumulate<kProduct>},
    {"std", kBiased, spread<true>},
    {"std", kBiasedAlong, spread<true>},
    {"std", kCorrected, spread<true>},
    {"std_mean", kBiased, spread_and_mean<true>},
    {"std_mean", kBiasedAlong, spread_and_mean<true>},
    {"std_mean", kCorrected, spread_and_mean<true>},
    {"sum", "self dim? keepdim? dtype?", accumulate<kSum>},
    {"var", kBiased, spread<false>},
    {"var", kBiasedAlong, spread<false>},
    {"var", kCorrected, spread<false>},
    {"var_mean", kBiased, spread_and_mean<false>},
    {"var_mean", kBiasedAlong, spread_and_mean<false>},
    {"var_mean", kCorrected, spread_and_mean<false>},
};

}  // namespace

Mappings reduction_mappings() { return kMappings; }

}  // namespace thimble::torch
