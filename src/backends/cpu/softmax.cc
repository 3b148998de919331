// Plans Softmax.
#include "backends/cpu/element_kernels.h"
#include "backends/cpu/support.h"
#include "ops/lanes.h"
#include "ops/reduce.h"

namespace thimble::cpu {
namespace {

constexpr int kByteValues = 256;

struct SoftmaxStep {
  SoftmaxRule rule;
  int blocks;
  int parts;
  softmax_f32_function* function;
  // 8-bit.
  const double* powers;  // by an element's distance below the largest
  ByteCode input_code;
  Requantizer requantize;
};

Status run_floats(const Step& step, Context& context) {
  const auto& state = *static_cast<const SoftmaxStep*>(step.state);
  run_shares(context, state.blocks, state.parts, 1, [&](Range blocks) {
    const size_t start = blocks.first * state.rule.length * state.rule.stride;
    state.function(state.rule, step.node->input(0).as<float>() + start, step.node->output().as<float>() + start,
                   blocks.size());
  });
  return {};
}

void softmax_lane(const SoftmaxStep& state, float output_scale, const uint8_t* input, uint8_t* output) {
  const size_t stride = state.rule.stride;
  const size_t end = state.rule.length * stride;
  const uint8_t flip = state.input_code.flip;
  int highest = 0;
  for (size_t at = 0; at < end; at += stride) highest = std::max(highest, input[at] ^ flip);
  double sum = 0;
  for (size_t at = 0; at < end; at += stride) sum += state.powers[highest - (input[at] ^ flip)];
  // Most classes of a long lane round to nothing, and are spared the divisions.
  const double negligible = 0.25 * sum * output_scale;
  const auto nothing = static_cast<uint8_t>(state.requantize(0));
  for (size_t at = 0; at < end; at += stride) {
    const double power = state.powers[highest - (input[at] ^ flip)];
    output[at] = power < negligible
                     ? nothing
                     : static_cast<uint8_t>(state.requantize(static_cast<float>(power / sum) / output_scale));
  }
}

Status run_bytes(const Step& step, Context& context) {
  const auto& state = *static_cast<const SoftmaxStep*>(step.state);
  const Tensor& output = step.node->output();
  run_shares(context, state.blocks, state.parts, 1, [&](Range blocks) {
    for (size_t block = blocks.first; block < static_cast<size_t>(blocks.end); ++block) {
      for (size_t lane = 0; lane < state.rule.stride; ++lane) {
        const size_t start = block * state.rule.length * state.rule.stride + lane;
        softmax_lane(state, output.quantization.scale(), step.node->input(0).as<uint8_t>() + start,
                     output.as<uint8_t>() + start);
      }
    }
  });
  return {};
}

Status make_step(Planner& planner, const Node& node, float cycles_per_element, SoftmaxStep*& state) {
  THIMBLE_TRY(planner.memory().make(state));
  const auto attrs = node.attrs<SoftmaxAttrs>();
  Lanes lanes;
  THIMBLE_TRY(lanes.settle(node.input(0).shape, attrs.axis));
  state->rule = {static_cast<size_t>(lanes.length), static_cast<size_t>(lanes.stride), attrs.beta,
                 attrs.logarithm != 0};
  state->blocks = static_cast<int>(node.input(0).shape.product(0, lanes.axis));
  const float cycles = cycles_per_element * static_cast<float>(node.output().elements());
  state->parts = std::min(state->blocks, worthwhile_threads(cycles, planner.threads()));
  return {};
}

}  // namespace

bool accepts_softmax_f32(const Node& node) { return node.op == Op::kSoftmax && maps(node, Numbers::kFloat); }

Status plan_softmax_f32(Planner& planner, const Node& node) {
  SoftmaxStep* state = nullptr;
  THIMBLE_TRY(make_step(planner, node, 1, state));
  state->function = softmax_f32_for(planner.isa());
  add_lone_step(planner, node, {"softmax_f32", run_floats, state});
  return {};
}

bool accepts_softmax_q8(const Node& node) {
  if (node.op != Op::kSoftmax || !maps(node, Numbers::kQuantized)) return false;
  const auto attrs = node.attrs<SoftmaxAttrs>();
  return attrs.logarithm == 0 && attrs.beta > 0 && attrs.beta < INFINITY;
}

Status plan_softmax_q8(Planner& planner, const Node& node) {
  SoftmaxStep* state = nullptr;
  THIMBLE_TRY(make_step(planner, node, 8, state));
  double* powers = nullptr;
  THIMBLE_TRY(planner.memory().make(powers, kByteValues));
  const double step = double{state->rule.beta} * node.input(0).quantization.scale();
  for (int distance = 0; distance < kByteValues; ++distance) powers[distance] = std::exp(step * -distance);
  state->powers = powers;
  state->input_code = byte_code(node.input(0));
  state->requantize = Requantizer(node.output(), {});
  add_lone_step(planner, node, {"softmax_q8", run_bytes, state});
  return {};
}

}  // namespace thimble::cpu
