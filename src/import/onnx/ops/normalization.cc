// Normalizations.
#include "import/common/arithmetic.h"
#include "import/common/arranging.h"
#include "import/onnx/mappings.h"
#include "import/onnx/ops/layers.h"
#include "ops/normalize.h"

namespace thimble::onnx {
namespace {

constexpr float kEpsilon = 1e-5F;

Operands batch_normalization(Lowering& node) {
  if (node.flag("training_mode") || node.needs_output(1) || node.needs_output(2)) node.refuse("training mode");
  Builder& b = node.b;
  const Expr x = node.input(0);
  const auto vector = [&](size_t input) { return node.input(input).to(x.type()); };
  // Without `spatial` there is a statistic for each element of a sample, so they line up with the last axes.
  const int axis = node.flag("spatial", true) && b.rank(x) > 1 ? 1 : -1;
  return {
      lower::batch_normalize(b, x, vector(1), vector(2), vector(3), vector(4), node.real("epsilon", kEpsilon), axis)};
}

Operands instance_normalization(Lowering& node) {
  return {
      lower::instance_normalize(node.b, node.input(0), node.input(1), node.input(2), node.real("epsilon", kEpsilon))};
}

Operands group_normalization(Lowering& node) {
  Builder& b = node.b;
  const int groups = node.small("num_groups");
  // Before opset 21 each group had one scale and bias.
  const auto by_channel = [&](Expr given) {
    return node.opset() >= 21
               ? given
               : Expr(b, b.broadcast(given.column(), Expr(b, b.dim(node.input(0), 1)) / b.dim(given, 0))).flat();
  };
  return {lower::group_normalize(b, node.input(0), groups, by_channel(node.input(1)), by_channel(node.input(2)),
                                 node.real("epsilon", kEpsilon))};
}

template <bool kCentered>
Operands layer_normalization(Lowering& node) {
  Builder& b = node.b;
  const Expr x = node.input(0);
  const int axis = node.small("axis", -1);
  const float epsilon = node.real("epsilon", kEpsilon);
  Operand result = b.cast(layer_normalize(b, x, axis, node.input(1), node.optional_input(2), epsilon, kCentered),
                          node.input(1).type());
  result.element = node.element(1);
  if (!node.needs_output(1) && !node.needs_output(2)) return {result};
  const DType stash = node.dtype("stash_type", DType::kFloat32);
  const Dims axes = iota(lower::positive_axis(b, x, axis), b.rank(x));
  const Expr mean = x.reduce(ReduceFn::kMean, axes, true);
  const Expr variance = (kCentered ? x - mean : x).apply(UnaryFn::kSquare).reduce(ReduceFn::kMean, axes, true);
  const Operand inverse = typed(b, (variance + epsilon).apply(UnaryFn::kRsqrt), stash);
  return kCentered ? Operands{result, typed(b, mean, stash), inverse} : Operands{result, inverse};
}

// Dividing by the greatest magnitude first keeps the squares in range.
Operands lp_normalization(Lowering& node) {
  const Dims axes = {node.small("axis", -1)};
  const int64_t power = node.integer("p", 2);
  expect(power == 1 || power == 2, "p must be 1 or 2, not {}", power);
  const Expr greatest = node.input(0).apply(UnaryFn::kAbs).reduce(ReduceFn::kMax, axes, true);
  const Expr x = node.input(0) / greatest.where((greatest > 0) & greatest.apply(UnaryFn::kIsFinite), 1);
  const Expr sum = x.apply(power == 1 ? UnaryFn::kAbs : UnaryFn::kSquare).reduce(ReduceFn::kSum, axes, true);
  return {x / (power == 1 ? sum : sum.apply(UnaryFn::kSqrt)).unless(sum.equals(0), 1)};
}

Operands mean_variance_normalization(Lowering& node) {
  const Expr x = node.input(0);
  Dims axes = node.has("axes") ? node.integers("axes") : Dims{0, 2, 3};
  if (axes.empty()) axes = iota(0, node.b.rank(x));
  const Expr centered = x - x.reduce(ReduceFn::kMean, axes, true);
  return {centered / (centered.apply(UnaryFn::kSquare).reduce(ReduceFn::kMean, axes, true).apply(UnaryFn::kSqrt) +
                      node.real("epsilon", 1e-9F))};
}

Operands local_response_normalization(Lowering& node) {
  Builder& b = node.b;
  const int size = node.small("size");
  expect(size > 0, "the size must be positive");
  const Value x = lower::to_channels_last(b, node.input(0));
  return {
      lower::to_channels_first(b, lower::local_response_normalize(b, x, (size - 1) / 2, node.real("bias", 1),
                                                                  node.real("alpha", 1e-4F) / static_cast<float>(size),
                                                                  node.real("beta", 0.75F), size % 2 == 0))};
}

constexpr Mapping kMappings[] = {
    {"BatchNormalization", batch_normalization},
    {"GroupNormalization", group_normalization},
    {"InstanceNormalization", instance_normalization},
    {"LRN", local_response_normalization},
    {"LayerNormalization", layer_normalization<true>},
    {"LpNormalization", lp_normalization},
    {"MeanVarianceNormalization", mean_variance_normalization},
    {"RMSNormalization", layer_normalization<false>},
    {"SimplifiedLayerNormalization", layer_normalization<false>},  // ONNX Runtime's, though in the default domain
};

}  // namespace

Mappings normalization_mappings() { return kMappings; }

Value layer_normalize(Builder& b, Value x, int axis, Value scale, Value bias, float epsilon, bool centered) {
  const NormalizeAttrs attrs = {.epsilon = epsilon, .centered = centered};
  const bool is_last = axis == -1 || (b.has_rank(x) && lower::positive_axis(b, x, axis) == b.rank(x) - 1);
  const auto fits = [&](Value vector) {
    if (vector == kAbsent) return true;
    const int64_t length = b.has_rank(vector) && b.rank(vector) == 1 ? b.static_dim(vector, 0) : 0;
    return length > 1 && b.type(vector) == b.type(x);
  };
  if (is_last && fits(scale) && fits(bias)) return b.emit(Op::kNormalize, attrs, {x, scale, bias});
  const Value rows =
      b.reshape(x, b.concat({lower::dims_of(b, x, 0, axis), lower::product_of(b, lower::dims_of(b, x, axis))}, 0));
  Expr result(b, b.reshape(b.emit(Op::kNormalize, attrs, {rows}), b.shape(x)));
  if (scale != kAbsent) result = result * scale;
  return bias != kAbsent ? result + bias : result;
}

}  // namespace thimble::onnx
