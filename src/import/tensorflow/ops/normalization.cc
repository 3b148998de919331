// Biases, normalizations and softmax.
#include "import/common/arithmetic.h"
#include "import/common/rows.h"
#include "import/tensorflow/ops/fused.h"
#include "import/tensorflow/ops/mappings.h"
#include "import/tensorflow/ops/operands.h"
#include "import/tensorflow/ops/windows.h"
#include "ops/movement.h"

namespace thimble::tf {
namespace {

// An image goes by channels-last, where the transposes cancel those of the convolution before it.
Values bias_add(Lowering& node) {
  const DataFormat format(node, 2);
  const int rank = format.has_channels_first() ? node.b.rank(node.input(0)) : 2;
  if (rank != 4) return {operand(node, 0) + operand(node, 1).unsqueeze(iota(1, rank - 1))};
  return {format.from_channels_last(node.b.add(format.to_channels_last(node.input(0)), node.input(1)))};
}

// When training, the statistics are the batch's own, and the outputs blend them into the running ones.
Values normalize_by_batch(const Lowering& node, Expr x, const Dims& axes, float epsilon) {
  Builder& b = node.b;
  const Expr mean = x.reduce(ReduceFn::kMean, axes);
  const Expr variance = x.apply(BinaryFn::kSquaredDifference, mean).reduce(ReduceFn::kMean, axes);
  const Expr count = x.with(lower::product_of(b, lower::dims_of(b, x, 0, std::ssize(axes)))).to(x.type());
  const float share = node.real("exponential_avg_factor", 1);
  const auto blend = [&](Expr batch, size_t input) {
    return share == 1 ? batch : batch * share + operand(node, input) * (1 - share);
  };
  return {lower::batch_normalize(b, x, node.input(1), node.input(2), mean, variance, epsilon), blend(mean, 3),
          blend(variance * (count / (count - 1).max(1)), 4)};
}

Values fused_batch_norm(Lowering& node) {
  Builder& b = node.b;
  const DataFormat format(node, node.text("data_format", "NHWC").size() == 5 ? 3 : 2);
  const float epsilon = node.real("epsilon", 1e-4F);
  const Expr x = Expr(b, format.to_channels_last(node.input(0))).to(b.type(node.input(1)));
  const Values given = node.inputs(1, 4);
  Values outputs =
      node.flag("is_training", true)
          ? normalize_by_batch(node, x, iota(0, format.spatial_axes() + 1), epsilon)
          : Values{lower::batch_normalize(b, x, given[0], given[1], given[2], given[3], epsilon), given[2], given[3]};
  Expr y = x.with(outputs[0]).to(b.type(node.input(0)));
  if (node.input_count() > 5) y = y + format.to_channels_last(node.input(5));
  outputs[0] = format.from_channels_last(apply_fused_activation(node, node.text("activation_mode", "Identity"), y));
  return outputs;
}

Values global_batch_norm(Lowering& node) {
  const Value scale = node.flag("scale_after_normalization") ? node.input(4) : Value::kAbsent;
  return {lower::batch_normalize(node.b, node.input(0), scale, node.input(3), node.input(1), node.input(2),
                                 node.real("variance_epsilon"))};
}

Values lrn(Lowering& node) {
  return {lower::local_response_normalize(node.b, node.input(0), int_attribute(node, "depth_radius", 5),
                                          node.real("bias", 1), node.real("alpha", 1), node.real("beta", 0.5F))};
}

Expr softmax_of(const Lowering& node, int32_t logarithm) {
  return {node.b, node.b.emit(Op::kSoftmax, SoftmaxAttrs{.logarithm = logarithm}, {node.input(0)})};
}

template <int32_t kLogarithm>
Values softmax(Lowering& node) {
  return {softmax_of(node, kLogarithm)};
}

Values cross_entropy(Lowering& node) {
  return {-(softmax_of(node, 1) * node.input(1)).reduce(ReduceFn::kSum, {-1}), softmax_of(node, 0) - node.input(1)};
}

Values sparse_cross_entropy(Lowering& node) {
  Builder& b = node.b;
  const Expr labels = operand(node, 1).unsqueeze({1});
  const Value chosen = b.emit(Op::kGatherElements, AxisAttrs{1}, {softmax_of(node, 1), labels});
  const Expr is_label = lower::places(b, node.input(0), 1).to(labels.type()).equals(labels);
  return {-Expr(b, b.squeeze(chosen, {1})), softmax_of(node, 0) - is_label.to(b.type(chosen))};
}

constexpr const char* kBatchNormOutputs = "y batch_mean batch_variance reserve_space_1 reserve_space_2 reserve_space_3";

constexpr Mapping kMappings[] = {
    {"BatchNormWithGlobalNormalization", global_batch_norm},
    {"BiasAdd", bias_add},
    {"BiasAddV1", bias_add},
    {"FusedBatchNorm", fused_batch_norm, kBatchNormOutputs},
    {"FusedBatchNormV2", fused_batch_norm, kBatchNormOutputs},
    {"FusedBatchNormV3", fused_batch_norm, kBatchNormOutputs},
    {"LRN", lrn},
    {"LogSoftmax", softmax<1>},
    {"Softmax", softmax<0>},
    {"SoftmaxCrossEntropyWithLogits", cross_entropy, "loss backprop"},
    {"SparseSoftmaxCrossEntropyWithLogits", sparse_cross_entropy, "loss backprop"},
    {"_FusedBatchNormEx", fused_batch_norm, kBatchNormOutputs},
};

}  // namespace

Mappings normalization_mappings() { return kMappings; }

}  // namespace thimble::tf
