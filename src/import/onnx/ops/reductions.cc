// Operators that combine elements along axes.
#include "import/common/arranging.h"
#include "import/common/slicing.h"
#include "import/onnx/mappings.h"
#include "ops/search.h"

namespace thimble::onnx {
namespace {

Expr reduced(const Lowering& node, ReduceFn function, Value x, std::optional<bool> keeps_dims = {}) {
  Builder& b = node.b;
  Value axes = node.integers_or_input("axes", 1);
  const bool means_none = node.flag("noop_with_empty_axes");
  if (axes == kAbsent || b.info(axes).dims == Dims{0}) {
    axes = means_none ? b.ints({}) : kAbsent;
  } else if (!means_none && !b.info(axes).has_static_shape()) {
    // An empty list stands for all the axes, and only the run can tell whether this is one.
    const Expr given(b, lower::index_vector(b, axes));
    axes = b.concat({given, lower::count_up(b, given.with(lower::rank_of(b, x)).where(given.size(0).equals(0), 0))}, 0);
  }
  return {b, b.reduce(function, x, axes, keeps_dims.value_or(node.flag("keepdims", true)))};
}

// Integers go through square roots and logarithms as float64.
Expr real_input(const Lowering& node) {
  return is_float(node.input(0).type()) ? node.input(0) : node.input(0).to(DType::kFloat64);
}

template <ReduceFn kFunction>
Operands reduce(Lowering& node) {
  return {reduced(node, kFunction, node.input(0))};
}

template <UnaryFn kFunction>
Operands sum_of(Lowering& node) {
  return {reduced(node, ReduceFn::kSum, node.input(0).apply(kFunction))};
}

Operands l2_norm(Lowering& node) {
  return {reduced(node, ReduceFn::kSum, real_input(node).apply(UnaryFn::kSquare))
              .apply(UnaryFn::kSqrt)
              .to(node.input(0).type())};
}

Operands log_sum(Lowering& node) {
  return {reduced(node, ReduceFn::kSum, real_input(node)).apply(UnaryFn::kLog).to(node.input(0).type())};
}

Operands log_sum_exp(Lowering& node) {
  const Expr x = real_input(node);
  const Expr greatest = reduced(node, ReduceFn::kMax, x, true);
  const Expr shift = greatest.where(greatest.apply(UnaryFn::kIsFinite), 0);
  const Expr logarithm = reduced(node, ReduceFn::kSum, (x - shift).apply(UnaryFn::kExp)).apply(UnaryFn::kLog);
  return {(logarithm + node.b.reshape(shift, node.b.shape(logarithm))).to(node.input(0).type())};
}

Value arg_reduce(Builder& b, const ArgReduceAttrs& attrs, Value x, int axis) {
  return b.emit(Op::kArgReduce, attrs, {x, lower::index_scalar(b, axis)}, DType::kInt64);
}

template <bool kLeast>
Operands arg_extreme(Lowering& node) {
  return {arg_reduce(node.b, {kLeast, node.flag("keepdims", true), node.flag("select_last_index")}, node.input(0),
                     node.small("axis", 0))};
}

template <ReduceFn kFunction>
Operands cumulative(Lowering& node) {
  return {node.b.emit(Op::kScan, ScanAttrs{kFunction, node.flag("exclusive"), node.flag("reverse")},
                      {node.input(0), node.input(1)})};
}

// Each round doubles the run of elements that a result covers.
Operands log_cumulative_sum_exp(Lowering& node) {
  Builder& b = node.b;
  const Expr x = node.input(0);
  const int axis = node.small("axis", 0);
  Dims powers;
  while (powers.size() < 31) powers.push_back(int64_t{1} << powers.size());
  const Value rounds = (x.size(axis) > b.ints(powers)).to(DType::kInt32).reduce_all(ReduceFn::kSum);
  return tensors(lower::repeat(b, rounds, {x}, [&](Subgraph& body, Value round, const Values& sums) {
    const Expr own(body.b, sums[0]);
    const Expr distance(body.b, body.b.gather(body.b.ints(powers), round));
    const Expr earlier(body.b, lower::pad_axis(body.b, own, axis, distance, -distance, own.with(-INFINITY)));
    const Expr greater = own.max(earlier);
    const Expr rest = (own.min(earlier) - greater).apply(UnaryFn::kExp).apply(UnaryFn::kLog1p);
    return Values{(greater + rest).where(greater.apply(UnaryFn::kIsFinite), greater)};
  }));
}

// Before opset 13 these took all the axes from the given one on as one.
Operands along_rows(const Lowering& node, FunctionRef<Value(Value, int)> apply) {
  Builder& b = node.b;
  const Value x = node.input(0);
  const bool flattens = node.opset() < 13;
  const int axis = node.small("axis", flattens ? 1 : -1);
  if (!flattens || axis == -1 || (b.has_rank(x) && lower::positive_axis(b, x, axis) == b.rank(x) - 1))
    return {apply(x, flattens ? -1 : axis)};
  const Value rows =
      b.reshape(x, b.concat({lower::dims_of(b, x, 0, axis), lower::product_of(b, lower::dims_of(b, x, axis))}, 0));
  return {b.reshape(apply(rows, -1), b.shape(x))};
}

template <bool kLogarithm>
Operands softmax(Lowering& node) {
  return along_rows(node, [&](Value x, int axis) {
    return node.b.emit(Op::kSoftmax, SoftmaxAttrs{.axis = axis, .logarithm = kLogarithm}, {x});
  });
}

Operands hardmax(Lowering& node) {
  Builder& b = node.b;
  return along_rows(node, [&](Value x, int axis) {
    return lower::one_hot(b, arg_reduce(b, {}, x, axis), b.dim(x, axis), lower::scalar_like(b, x, 1),
                          lower::scalar_like(b, x, 0), axis);
  });
}

constexpr Mapping kMappings[] = {
    {"ArgMax", arg_extreme<false>},
    {"ArgMin", arg_extreme<true>},
    {"CumProd", cumulative<ReduceFn::kProduct>},
    {"CumSum", cumulative<ReduceFn::kSum>},
    {"Hardmax", hardmax},
    {"LogCumSumExp", log_cumulative_sum_exp},
    {"LogSoftmax", softmax<true>},
    {"ReduceL1", sum_of<UnaryFn::kAbs>},
    {"ReduceL2", l2_norm},
    {"ReduceLogSum", log_sum},
    {"ReduceLogSumExp", log_sum_exp},
    {"ReduceMax", reduce<ReduceFn::kMax>},
    {"ReduceMean", reduce<ReduceFn::kMean>},
    {"ReduceMin", reduce<ReduceFn::kMin>},
    {"ReduceProd", reduce<ReduceFn::kProduct>},
    {"ReduceSum", reduce<ReduceFn::kSum>},
    {"ReduceSumSquare", sum_of<UnaryFn::kSquare>},
    {"Softmax", softmax<false>},
};

}  // namespace

Mappings reductions_mappings() { return kMappings; }

}  // namespace thimble::onnx
