// Plans Binary.
#include "backends/cpu/broadcast_step.h"
#include "backends/cpu/unary.h"
#include "runtime/selection.h"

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
  state->apply = apply_rule;
  state->rule = rule;
  state->function = function;
  add_broadcast_step(planner, node, kernel, *state);
  return {};
}

// The Unary that makes one operand of the other, for this node alone, as in a quantized swish.
const Node* own_gate(const Planner& planner, const Node& node, int side) {
  const Node* gate = planner.producer(node.input(side));
  const bool is_own = gate != nullptr && gate->op == Op::kUnary && gate->inputs[0] == node.inputs[1 - side] &&
                      planner.sole_reader(gate->output()) == &node;
  return is_own ? gate : nullptr;
}

// The two nodes are a function of one byte, so one table gives exactly their result.
Status plan_gated(Planner& planner, const Node& node, const Node& gate, const BinaryRule& rule) {
  uint8_t* table = nullptr;
  THIMBLE_TRY(make_table(planner, gate, table));
  std::byte bytes[kByteValues];
  for (int value = 0; value < kByteValues; ++value) bytes[value] = static_cast<std::byte>(value);
  BroadcastRows row = {{{bytes, 0, false}, {bytes, 0, false}}, reinterpret_cast<std::byte*>(table), 1, kByteValues};
  row.operands[node.inputs[0] == &gate.output() ? 0 : 1].data = row.output;
  binary_q8_for(planner.isa())(rule, row);
  return plan_table(planner, {{&gate, &node}, 2}, "gated_q8", table);
}

BinaryRule basic_rule(const Node& node) {
  const auto attrs = node.attrs<BinaryAttrs>();
  return {attrs.function, bounds(node.output(), attrs.clamp), {byte_code(node.input(0)), byte_code(node.input(1))}};
}

bool accepts(const Node& node, Numbers numbers, BinaryFn last) {
  return node.op == Op::kBinary && maps(node, numbers) && consists_of(node.input(1), numbers) &&
         node.attrs<BinaryAttrs>().function <= last;
}

}  // namespace

bool accepts_binary_f32(const Node& node) { return accepts(node, Numbers::kFloat, BinaryFn::kPrelu); }
bool accepts_binary_q8(const Node& node) { return accepts(node, Numbers::kQuantized, BinaryFn::kMultiply); }

Status plan_binary_f32(Planner& planner, const Node& node) {
  return plan_binary(planner, node, "binary_f32", basic_rule(node), binary_f32_for(planner.isa()));
}

Status plan_binary_q8(Planner& planner, const Node& node) {
  const QuantizedBinary exact(node.attrs<BinaryAttrs>(), node.input(0), node.input(1), node.output());
  BinaryRule rule = basic_rule(node);
  rule.scales[0] = exact.a_scale;
  rule.scales[1] = exact.b_scale;
  if constexpr (holds("cpu:unary_q8")) {
    for (const int side : {0, 1}) {
      if (const Node* gate = own_gate(planner, node, side)) return plan_gated(planner, node, *gate, rule);
    }
  }
  return plan_binary(planner, node, "binary_q8", rule, binary_q8_for(planner.isa()));
}

}  // namespace thimble::cpu
