#include "runtime/kernel_table.h"

#include "ops/custom.h"
#include "runtime/custom_call.h"
#include "runtime/planner.h"
#include "runtime/selection.h"
#include "runtime/session.h"

namespace thimble {
namespace {

constexpr OpKernels kKernels[] = {
#define THIMBLE_OP(Name, rule, kernel, ...) \
  {holds("rule:" #Name) ? infer_##rule : nullptr, holds("reference:" #Name) ? evaluate_##kernel : nullptr},
#include "ops/ops.def"
#undef THIMBLE_OP
};

Status run_reference(const Step& step, Context& context) {
  context.reference_scratch.reset();
  Workspace workspace = {context.reference_scratch, context.strings, nullptr};
  return op_kernels(step.node->op).evaluate(*step.node, workspace);
}

}  // namespace

const OpKernels& op_kernels(Op op) { return kKernels[static_cast<size_t>(op)]; }

Status bind_node(Session& session, Pool& memory, Node& node) {
  constexpr bool kHoldsCustom = holds("rule:Custom") || holds("rule:CustomDynamic");
  if (!kHoldsCustom || !is_custom(node.op)) return {};
  return at_node(bind_custom_node(session.model().custom_operators(), session.context(), memory, node), node);
}

Status infer_shapes(const Node& node) {
  THIMBLE_TRY(op_kernels(node.op).infer(node));
  if (traits(node.op).has(kDataDependent)) return {};
  for (const Tensor* output : node.outputs) THIMBLE_TRY(output->check_shape());
  return {};
}

bool has_only_empty_outputs(const Node& node) {
  return std::all_of(node.outputs.begin(), node.outputs.end(),
                     [](const Tensor* output) { return output->elements() == 0; });
}

void plan_reference(Planner& planner, const Node& node) {
  const Node* const covered[] = {&node};
  planner.add_step({"reference", run_reference}, covered);
}

}  // namespace thimble
