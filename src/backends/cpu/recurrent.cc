// Plans Recurrent in float.
#include "ops/recurrent.h"

#include "backends/cpu/element_kernels.h"
#include "backends/cpu/product_kernels.h"
#include "backends/cpu/support.h"

namespace thimble::cpu {
namespace {

Status run_floats(const Step& step, Context& context) {
  const auto multiply = [&](std::span<const float> x, const Tensor& matrix, std::span<float> sums, size_t first) {
    const Matrix columns = {matrix.as<float>() + first, static_cast<size_t>(matrix.shape[1]), 1,
                            static_cast<int>(x.size()), static_cast<int>(sums.size() - first)};
    add_row_product_for(context.isa)(x.data(), columns, sums.data() + first);
  };
  const auto activate = [&](std::span<float> values, const UnaryAttrs& activation) {
    ElementMap map;
    map.unary = activation;
    unary_f32_for(context.isa)(map, values.data(), values.data(), values.size());
  };
  context.reference_scratch.reset();
  return run_recurrent(*step.node, {multiply, activate}, context.reference_scratch);
}

}  // namespace

// Where state is rounded to steps, every backend must give the same bits.
bool accepts_recurrent_f32(const Node& node) {
  if (node.op != Op::kRecurrent || node.attrs<RecurrentAttrs>().hidden_step != 0) return false;
  const Tensor* projection = node.optional_input(kRecurrentProjection);
  return consists_of(node.input(kRecurrentWeights), Numbers::kFloat) && !node.output(1).is_quantized() &&
         !node.output(2).is_quantized() && (projection == nullptr || consists_of(*projection, Numbers::kFloat));
}

Status plan_recurrent_f32(Planner& planner, const Node& node) {
  add_lone_step(planner, node, {"recurrent_f32", run_floats});
  return {};
}

}  // namespace thimble::cpu
