// Fused steps become separate nodes again, for the optimizer to fuse as it sees fit.
#include "import/tensorflow/ops/fused.h"

#include "import/common/arithmetic.h"
#include "import/tensorflow/ops/windows.h"

namespace thimble::tf {

Value apply_fused_activation(const Lowering& node, const std::string& name, Value x) {
  using enum UnaryFn;
  const std::pair<std::string_view, UnaryAttrs> activations[] = {
      {"Elu", {kElu, 1}},
      {"GeluApproximate", {kGeluTanh}},
      {"GeluExact", {kGelu}},
      {"LeakyRelu", {kLeakyRelu, node.real("leakyrelu_alpha", 0.2F)}},
      {"Relu", {kClamp, 0, INFINITY}},
      {"Relu6", {kClamp, 0, 6}},
      {"Sigmoid", {kSigmoid}},
      {"Tanh", {kTanh}},
      {"_FusedHardSwish", {kHardSwish}},
      {"_MklSwish", {kSwish}},
  };
  for (const auto& [known, attrs] : activations) {
    if (known == name) return node.b.emit(Op::kUnary, attrs, {x});
  }
  if (name != "Identity") node.refuse("a fused " + name);
  return x;
}

Value apply_fused_steps(const Lowering& node, const DataFormat& format, Value x) {
  Builder& b = node.b;
  size_t next = 2;
  for (const std::string& step : node.texts("fused_ops")) {
    if (step == "BiasAdd") {
      x = b.add(x, node.input(next++));
    } else if (step == "Add") {
      x = b.add(x, format.to_channels_last(node.input(next++)));
    } else if (step == "FusedBatchNorm") {
      const Values given = node.inputs(std::exchange(next, next + 4), 4);
      x = lower::batch_normalize(b, x, given[0], given[1], given[2], given[3], node.real("epsilon", 1e-4F));
    } else {
      x = apply_fused_activation(node, step, x);
    }
  }
  return x;
}

}  // namespace thimble::tf
