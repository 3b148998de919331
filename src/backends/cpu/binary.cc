// Plans Binary.
#include "backends/cpu/broadcast_step.h"

namespace thimble::cpu {
namespace {

struct BinaryStep : BroadcastStep {
  BinaryRule rule;
  binary_f32_function* function;
};

void apply_rule(const BroadcastStep& step, const BroadcastRows& rows) {
  const auto& state = static_cast<const BinaryStep&>(step);
  state.function(state.rule, rows);
}

Status plan_binary(Planner& planner, const Node& node, const char* kernel, const BinaryRule& rule,
                   binary_f32_function* function) {
  BinaryStep* state = nullptr;
  THIMBLE_TRY(planner.memory().make(state));
  const auto attrs = node.attrs<BinaryAttrs>();
  state->apply = apply_rule;
  state->rule = rule;
  state->rule.function = attrs.function;
  state->rule.bounds = bounds(node.output(), attrs.clamp);
  state->function = function;
  add_broadcast_step(planner, node, kernel, *state);
  return {};
}

bool accepts(const Node& node, Numbers numbers, BinaryFn last) {
  return node.op == Op::kBinary && maps(node, numbers) && consists_of(node.input(1), numbers) &&
         node.attrs<BinaryAttrs>().function <= last;
}

}  // namespace

bool accepts_binary_f32(const Node& node) { return accepts(node, Numbers::kFloat, BinaryFn::kPrelu); }
bool accepts_binary_q8(const Node& node) { return accepts(node, Numbers::kQuantized, BinaryFn::kMultiply); }

Status plan_binary_f32(Planner& planner, const Node& node) {
  return plan_binary(planner, node, "binary_f32", {}, binary_f32_for(planner.isa()));
}

Status plan_binary_q8(Planner& planner, const Node& node) {
  const QuantizedBinary exact(node.attrs<BinaryAttrs>(), node.input(0), node.input(1), node.output());
  const BinaryRule rule = {.bounds = {},
                           .codes = {byte_code(node.input(0)), byte_code(node.input(1))},
                           .scales = {exact.a_scale, exact.b_scale}};
  return plan_binary(planner, node, "binary_q8", rule, binary_q8_for(planner.isa()));
}

}  // namespace thimble::cpu
