#include "backends/cpu/broadcast_step.h"

#include "ops/broadcast.h"

namespace thimble::cpu {
namespace {

void merge_axes(const Node& node, BroadcastStep& state) {
  const Shape& shape = node.output().shape;
  const size_t count = node.inputs.size();
  Shape strides[BroadcastRows::kMostOperands];
  for (size_t side = 0; side < count; ++side) strides[side] = broadcast_strides(node.input(side).shape, shape);
  std::fill_n(state.dims, kMaxRank, 1);
  for (int axis = shape.rank() - 1, last = -1; axis >= 0; --axis) {
    if (shape[axis] == 1) continue;
    bool continues = last >= 0;
    for (size_t side = 0; side < count && continues; ++side) {
      continues = strides[side][axis] == int64_t{state.strides[side][last]} * state.dims[last];
    }
    if (!continues) {
      ++last;
      for (size_t side = 0; side < count; ++side) state.strides[side][last] = static_cast<int>(strides[side][axis]);
    }
    state.dims[last] *= static_cast<int>(shape[axis]);
  }
  state.rows = static_cast<int>(shape.elements()) / state.dims[0];
}

void run_block(const BroadcastStep& state, const Node& node, Range rows, Range columns) {
  const Tensor& output = node.output();
  for (int row = rows.first; row < rows.end;) {
    const int count = std::min(rows.end - row, state.dims[1] - row % state.dims[1]);
    const size_t first = static_cast<size_t>(row) * state.dims[0] + columns.first;
    BroadcastRows block = {{},
                           output.as<std::byte>() + first * element_size(output.type),
                           static_cast<size_t>(count),
                           static_cast<size_t>(columns.size())};
    for (size_t side = 0; side < node.inputs.size(); ++side) {
      const Tensor& input = node.input(side);
      const int* strides = state.strides[side];
      int offset = columns.first * strides[0];
      for (int axis = 1, rest = row; rest != 0; rest /= state.dims[axis++]) {
        offset += rest % state.dims[axis] * strides[axis];
      }
      block.operands[side] = {input.as<std::byte>() + offset * element_size(input.type),
                              static_cast<size_t>(strides[1]), strides[0] == 0};
    }
    state.apply(state, block);
    row += count;
  }
}

Status run_broadcast(const Step& step, Context& context) {
  const auto& state = *static_cast<const BroadcastStep*>(step.state);
  if (state.rows == 1) {
    run_shares(context, state.dims[0], state.parts, 64,
               [&](Range columns) { run_block(state, *step.node, {0, 1}, columns); });
  } else {
    run_shares(context, state.rows, state.parts, 1,
               [&](Range rows) { run_block(state, *step.node, rows, {0, state.dims[0]}); });
  }
  return {};
}

}  // namespace

void add_broadcast_step(Planner& planner, const Node& node, const char* kernel, BroadcastStep& state) {
  state.parts = worthwhile_threads(static_cast<float>(node.output().elements()) / 5, planner.threads());
  merge_axes(node, state);
  add_lone_step(planner, node, {kernel, run_broadcast, &state});
}

}  // namespace thimble::cpu
