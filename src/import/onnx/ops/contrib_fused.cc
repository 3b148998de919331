// ONNX Runtime's fused operators, which its optimizer leaves in the models that it saves.
#include "import/common/arranging.h"
#include "import/common/rows.h"
#include "import/onnx/mappings.h"
#include "import/onnx/ops/layers.h"

namespace thimble::onnx {
namespace {

// The activation that the node names, with these parameters.
Value activated(const Lowering& node, Value x, std::vector<float> parameters) {
  using enum UnaryFn;
  const bool has_parameters = !parameters.empty();
  parameters.resize(2);
  const UnaryAttrs relu = {kClamp, 0, INFINITY};
  const auto with_parameters = [&](UnaryAttrs fallback) {
    return has_parameters ? UnaryAttrs{fallback.function, parameters[0], parameters[1]} : fallback;
  };
  const auto attrs = node.choice<std::optional<UnaryAttrs>>(
      "activation", {{"", {}},
                     {"Relu", relu},
                     {"Sigmoid", UnaryAttrs{kSigmoid}},
                     {"Tanh", UnaryAttrs{kTanh}},
                     {"Softplus", UnaryAttrs{kSoftplus}},
                     {"Clip", with_parameters({kClamp, -INFINITY, INFINITY})},
                     {"LeakyRelu", with_parameters({kLeakyRelu, 0.01F})},
                     {"Elu", with_parameters({kElu, 1})},
                     {"HardSigmoid", with_parameters({kHardSigmoid, 0.2F, 0.5F})}});
  return attrs ? node.b.emit(Op::kUnary, *attrs, {x}) : x;
}

Operands fused_conv(Lowering& node) {
  const Value sums = convolve(node, node.input(0), node.weights(1), node.optional_input(2));
  return {activated(node, node.has_input(3) ? node.b.add(sums, node.input(3)) : sums, node.reals("activation_params"))};
}

Operands fused_gemm(Lowering& node) {
  const bool has_parameters = node.has("activation_alpha") || node.has("activation_beta");
  const std::vector<float> parameters = {node.real("activation_alpha", 0.2F), node.real("activation_beta", 0.5F)};
  return {activated(node, gemm(node, node.input(0), node.weights(1), node.optional_input(2)),
                    has_parameters ? parameters : std::vector<float>())};
}

Operands fused_matmul(Lowering& node) {
  Builder& b = node.b;
  const auto side = [&](size_t input, Name batch_flag, Name flag) {
    Value x = node.input(input);
    if (node.flag(batch_flag)) x = lower::move_axis(b, x, 0, -2);
    return node.flag(flag) && b.rank(x) > 1 ? lower::move_axis(b, x, -1, -2) : x;
  };
  const Expr product(b, matrix_product(b, side(0, "transBatchA", "transA"), side(1, "transBatchB", "transB")));
  return {node.real("alpha", 1) == 1 ? product : product * node.real("alpha")};
}

template <UnaryFn kFunction>
Operands biased(Lowering& node) {
  return {(node.has_input(1) ? node.input(0) + node.input(1) : node.input(0)).apply(kFunction)};
}

Operands quick_gelu(Lowering& node) {
  const Expr x = node.input(0);
  const float alpha = node.real("alpha", 1.702F);
  return {alpha == 1 ? x.apply(UnaryFn::kSwish) : x * (x * alpha).apply(UnaryFn::kSigmoid)};
}

constexpr float kEpsilon = 1e-12F;

template <bool kCentered>
Operands skip_layer_normalization(Lowering& node) {
  const size_t bias = kCentered ? 4 : 3;
  const Expr sum = (node.has_input(bias) ? node.input(0) + node.input(bias) : node.input(0)) + node.input(1);
  return {layer_normalize(node.b, sum, -1, node.input(2), kCentered ? node.optional_input(3) : kAbsent,
                          node.real("epsilon", kEpsilon), kCentered),
          kAbsent, kAbsent, sum};
}

Operands embed_layer_normalization(Lowering& node) {
  enum Input : uint8_t {
    kWords,
    kSegments,
    kWordTable,
    kPositionTable,
    kSegmentTable,
    kScale,
    kBias,
    kMask,
    kPositions
  };
  Builder& b = node.b;
  const Value words = lower::with_rank(b, node.input(kWords), 2);
  Expr sum(b, b.gather(node.input(kWordTable), words));
  sum = sum + b.gather(node.input(kPositionTable),
                       node.has_input(kPositions) ? node.input(kPositions) : lower::places(b, words, 1));
  if (node.has_input(kSegments)) sum = sum + b.gather(node.input(kSegmentTable), node.input(kSegments));
  const Value lengths = node.has_input(kMask)
                            ? Value(node.input(kMask).equals(1).to(DType::kInt32).reduce(ReduceFn::kSum, {1}))
                            : b.broadcast(lower::index_scalar(b, 0), b.dim(words, 0));
  return {layer_normalize(b, sum, -1, node.input(kScale), node.input(kBias), node.real("epsilon", kEpsilon), true),
          lengths, sum};
}

constexpr Mapping kMappings[] = {
    {"com.microsoft.BiasGelu", biased<UnaryFn::kGelu>},
    {"com.microsoft.EmbedLayerNormalization", embed_layer_normalization},
    {"com.microsoft.FastGelu", biased<UnaryFn::kGeluTanh>},
    {"com.microsoft.FusedConv", fused_conv},
    {"com.microsoft.FusedGemm", fused_gemm},
    {"com.microsoft.FusedMatMul", fused_matmul},
    {"com.microsoft.Gelu", biased<UnaryFn::kGelu>},
    {"com.microsoft.QuickGelu", quick_gelu},
    {"com.microsoft.SkipLayerNormalization", skip_layer_normalization<true>},
    {"com.microsoft.SkipSimplifiedLayerNormalization", skip_layer_normalization<false>},
};

}  // namespace

Mappings contrib_fused_mappings() { return kMappings; }

}  // namespace thimble::onnx
