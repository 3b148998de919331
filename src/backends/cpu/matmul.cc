// Plans MatMul of two float activations.
#include "ops/matmul.h"

#include "backends/cpu/product_kernels.h"
#include "backends/cpu/support.h"
#include "ops/broadcast.h"

namespace thimble::cpu {
namespace {

// Panels are made this many floats at a time, so that they stay in the second-level cache.
constexpr int kPanelFloats = 48 << 10;
constexpr int kColumnGranule = 3 * kPanelWidth;
// A transposed left side is copied this many rows at a time.
constexpr int kCopiedRows = 96;

struct MatMulStep {
  MatMulGeometry geometry;
  Matrix left;  // both without their data
  Matrix right;
  bool copies_left;
  int block_columns;
  int blocks;
  size_t panel_floats;
  float* zeros;
  int parts;
};

void multiply_block(const MatMulStep& state, const Node& node, Isa isa, int block, Range rows, float* scratch) {
  const MatMulGeometry& sizes = state.geometry;
  const int matrix = block / state.blocks;
  const int first = block % state.blocks * state.block_columns;
  const Range columns = {first, first + std::min(state.block_columns, sizes.columns - first)};
  Matrix left = state.left;
  Matrix right = state.right;
  left.data =
      node.input(0).as<float>() + strided_offset(sizes.batch, sizes.a_strides, matrix) * sizes.rows * sizes.depth;
  right.data =
      node.input(1).as<float>() + strided_offset(sizes.batch, sizes.b_strides, matrix) * sizes.columns * sizes.depth;
  right = right.transposed().some_rows(columns).transposed();
  const auto output_step = static_cast<size_t>(sizes.columns);
  if (sizes.rows == 1 && right.column_step == 1) {
    float* output = node.output().as<float>() + matrix * output_step + first;
    std::fill_n(output, columns.size(), 0.0F);
    return add_row_product_for(isa)(left.data, right, output);
  }
  pack_panels_for(isa)(right, scratch);
  for (Range band = {rows.first, rows.first}; band.end < rows.end;) {
    band = {band.end, state.copies_left ? band.end + std::min(kCopiedRows, rows.end - band.end) : rows.end};
    Matrix some = left.some_rows(band);
    if (state.copies_left) {
      float* copy = scratch + state.panel_floats;
      copy_matrix_for(isa)(some, copy, some.columns);
      some = {copy, static_cast<size_t>(some.columns), 1, some.rows, some.columns};
    }
    float* output = node.output().as<float>() + (matrix * sizes.rows + band.first) * output_step + first;
    multiply_panels_for(isa)({some, scratch, columns.size(), state.zeros, output, output_step});
  }
}

Status run_matmul(const Step& step, Context& context) {
  const auto& state = *static_cast<const MatMulStep*>(step.state);
  const int blocks = static_cast<int>(state.geometry.batch.elements()) * state.blocks;
  run_row_shares(context, blocks, state.geometry.rows, state.parts, [&](int block, Range rows, std::byte* scratch) {
    multiply_block(state, *step.node, context.isa, block, rows, reinterpret_cast<float*>(scratch));
  });
  return {};
}

Matrix stored_matrix(int rows, int columns, bool is_transposed) {
  return is_transposed ? Matrix{nullptr, 1, static_cast<size_t>(rows), rows, columns}
                       : Matrix{nullptr, static_cast<size_t>(columns), 1, rows, columns};
}

}  // namespace

bool accepts_matmul_f32(const Node& node) {
  return node.op == Op::kMatMul && maps(node, Numbers::kFloat) && consists_of(node.input(1), Numbers::kFloat);
}

Status plan_matmul_f32(Planner& planner, const Node& node) {
  MatMulStep* state = nullptr;
  THIMBLE_TRY(planner.memory().make(state));
  THIMBLE_TRY(settle_matmul(node, state->geometry));
  const MatMulGeometry& sizes = state->geometry;
  const auto attrs = node.attrs<MatMulAttrs>();
  state->left = stored_matrix(sizes.rows, sizes.depth, attrs.transpose_a != 0);
  state->right = stored_matrix(sizes.depth, sizes.columns, attrs.transpose_b != 0);
  state->copies_left = state->left.column_step != 1;
  state->block_columns = std::min(sizes.columns, round_up(kPanelFloats / std::max(sizes.depth, 1) + 1, kColumnGranule));
  state->blocks = (sizes.columns - 1) / state->block_columns + 1;
  const uint64_t panel_floats = stored_matrix(sizes.depth, state->block_columns, false).panel_floats();
  const uint64_t copy_floats = state->copies_left ? uint64_t{kCopiedRows} * sizes.depth : 0;
  state->panel_floats = static_cast<size_t>(panel_floats);
  planner.need_scratch(sizeof(float) * (panel_floats + copy_floats));
  THIMBLE_TRY(make_channel_array(planner, state->block_columns, state->zeros));
  const float multiplies = static_cast<float>(node.output().elements()) * static_cast<float>(sizes.depth);
  state->parts = worthwhile_threads(multiplies / 32, planner.threads());
  add_lone_step(planner, node, {"matmul_f32", run_matmul, state});
  return {};
}

}  // namespace thimble::cpu
