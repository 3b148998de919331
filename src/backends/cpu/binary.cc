// Plans Binary.
#include "backends/cpu/element_kernels.h"
#include "backends/cpu/support.h"
#include "ops/broadcast.h"

namespace thimble::cpu {
namespace {

struct BinaryStep {
  BinaryRule rule;
  void (*function)(const BinaryRule&, const BinaryRows&);
  // The output's axes, last first, with those merged that both operands cross evenly. There are at least two.
  int rank;
  int dims[kMaxRank];
  int strides[2][kMaxRank];
  int rows;
  int parts;
};

void merge_axes(const Node& node, BinaryStep& state) {
  const Shape& shape = node.output().shape;
  const Shape strides[2] = {broadcast_strides(node.input(0).shape, shape),
                            broadcast_strides(node.input(1).shape, shape)};
  std::fill_n(state.dims, kMaxRank, 1);
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    if (shape[axis] == 1) continue;
    const int last = state.rank - 1;
    const auto continues = [&](int side) {
      return strides[side][axis] == int64_t{state.strides[side][last]} * state.dims[last];
    };
    if (last < 0 || !continues(0) || !continues(1)) {
      for (const int side : {0, 1}) state.strides[side][state.rank] = static_cast<int>(strides[side][axis]);
      ++state.rank;
    }
    state.dims[state.rank - 1] *= static_cast<int>(shape[axis]);
  }
  state.rank = std::max(state.rank, 2);
  state.rows = static_cast<int>(shape.elements()) / state.dims[0];
}

void run_block(const BinaryStep& state, const Node& node, Range rows, Range columns) {
  const size_t size = element_size(node.output().type);
  for (int row = rows.first; row < rows.end;) {
    const int count = std::min(rows.end - row, state.dims[1] - row % state.dims[1]);
    BinaryRows block = {
        {},
        node.output().as<std::byte>() + (static_cast<size_t>(row) * state.dims[0] + columns.first) * size,
        static_cast<size_t>(count),
        static_cast<size_t>(columns.size())};
    for (const int side : {0, 1}) {
      const int* strides = state.strides[side];
      int offset = columns.first * strides[0];
      for (int axis = 1, rest = row; rest != 0; rest /= state.dims[axis++])
        offset += rest % state.dims[axis] * strides[axis];
      block.operands[side] = {node.input(side).as<std::byte>() + offset * size, static_cast<size_t>(strides[1]),
                              strides[0] == 0};
    }
    state.function(state.rule, block);
    row += count;
  }
}

Status run_binary(const Step& step, Context& context) {
  const auto& state = *static_cast<const BinaryStep*>(step.state);
  if (state.rows == 1) {
    run_shares(context, state.dims[0], state.parts, 64,
               [&](Range columns) { run_block(state, *step.node, {0, 1}, columns); });
  } else {
    run_shares(context, state.rows, state.parts, 1,
               [&](Range rows) { run_block(state, *step.node, rows, {0, state.dims[0]}); });
  }
  return {};
}

Status plan_binary(Planner& planner, const Node& node, const char* kernel, BinaryRule rule,
                   void (*function)(const BinaryRule&, const BinaryRows&)) {
  BinaryStep* state = nullptr;
  THIMBLE_TRY(planner.memory().make(state));
  const auto attrs = node.attrs<BinaryAttrs>();
  rule.function = attrs.function;
  rule.bounds = bounds(node.output(), attrs.clamp);
  state->rule = rule;
  state->function = function;
  state->parts = worthwhile_threads(static_cast<float>(node.output().elements()) / 5, planner.threads());
  merge_axes(node, *state);
  add_lone_step(planner, node, {kernel, run_binary, state});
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
