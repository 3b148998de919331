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

// An image with one number for each of its channels, as after a squeeze and excitation.
struct GateLayer : Layer {
  BinaryRule rule;
  binary_f32_function* function;
  const Tensor* gates;
  int gate_side;
};

void apply_gates(const Layer& base, const Band& band) {
  const auto& layer = static_cast<const GateLayer&>(base);
  const size_t channels = layer.in_channels;
  const size_t image = layer.gates->shape[0] == 1 ? 0 : band.image;
  BroadcastRows rows = {{}, band.output, static_cast<size_t>(layer.x.output), channels};
  rows.operands[layer.gate_side] = {layer.gates->as<std::byte>() + image * channels * element_size(layer.gates->type),
                                    0, false};
  for (int row = band.rows.first; row < band.rows.end; ++row, rows.output += layer.out_row_bytes) {
    rows.operands[1 - layer.gate_side] = {band.input[row], channels, false};
    layer.function(layer.rule, rows);
  }
}

// The side that has the gates, if a convolution reads the result and so could take it a band at a time; else -1.
int gate_side(const Planner& planner, const Node& node) {
  const Shape& shape = node.output().shape;
  const Node* reader = planner.sole_reader(node.output());
  if (reader == nullptr || reader->op != Op::kConv || shape.rank() != 4) return -1;
  for (const int side : {1, 0}) {
    const Shape& gates = node.input(side).shape;
    if (node.input(1 - side).shape == shape && gates.rank() == 4 && gates.product(1, 3) == 1 && gates[3] == shape[3])
      return side;
  }
  return -1;
}

Status plan_gates(Planner& planner, const Node& node, int side, GateLayer& layer) {
  const Shape& shape = node.output().shape;
  layer.compute = apply_gates;
  layer.gates = &node.input(side);
  layer.gate_side = side;
  layer.batch = static_cast<int>(shape[0]);
  layer.y.input = layer.y.output = static_cast<int>(shape[1]);
  layer.x.input = layer.x.output = static_cast<int>(shape[2]);
  layer.in_channels = layer.out_channels = static_cast<int>(shape[3]);
  layer.cycles_per_row = static_cast<float>(shape[2] * shape[3]) / 8;
  connect(layer, node.input(1 - side), node.output());
  return add_layer(planner, {{&node}, 1}, layer);
}

Status plan_binary(Planner& planner, const Node& node, const char* kernel, const BinaryRule& rule,
                   binary_f32_function* function) {
  if (const int side = gate_side(planner, node); side >= 0) {
    GateLayer* layer = nullptr;
    THIMBLE_TRY(planner.memory().make(layer));
    layer->kernel = kernel;
    layer->rule = rule;
    layer->function = function;
    return plan_gates(planner, node, side, *layer);
  }
  BinaryStep* state = nullptr;
  THIMBLE_TRY(planner.memory().make(state));
  state->apply = apply_rule;
  state->rule = rule;
  state->function = function;
  add_broadcast_step(planner, node, kernel, *state);
  return {};
}

// The Unary that makes one operand of the other, for this node alone, as in a quantized swish.
[[maybe_unused]] const Node* own_gate(const Planner& planner, const Node& node, int side) {
  const Node* gate = planner.producer(node.input(side));
  const bool is_own = gate != nullptr && gate->op == Op::kUnary && gate->inputs[0] == node.inputs[1 - side] &&
                      planner.sole_reader(gate->output()) == &node;
  return is_own ? gate : nullptr;
}

// The two nodes are a function of one byte, so one table gives exactly their result.
[[maybe_unused]] Status plan_gated(Planner& planner, const Node& node, const Node& gate, const BinaryRule& rule) {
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
