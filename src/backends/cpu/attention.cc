// Plans Attention. The scores of a few queries at a time go from one product to the other without leaving the cache.
#include "ops/attention.h"

#include "backends/cpu/product_kernels.h"
#include "backends/cpu/support.h"
#include "ops/broadcast.h"

namespace thimble::cpu {
namespace {

// Whole tiles, on every instruction set.
constexpr int kQueryGranule = 24;
constexpr int kMostQueries = 4 * kQueryGranule;
constexpr int kScoreFloats = 4 << 10;

struct AttentionStep {
  AttentionGeometry geometry;
  AttentionRows rows;  // what is the same for all
  int band_queries;
  // Places in the scratch, after the keys' panels.
  size_t value_panels;
  size_t scores;
  float* zeros;
  int parts;
};

void attend(const AttentionStep& state, const Node& node, Isa isa, int head, Range queries, float* scratch) {
  const AttentionGeometry& sizes = state.geometry;
  const auto start = [&](AttentionOperand operand) {
    return strided_offset(sizes.batch, sizes.strides[operand].batch, head);
  };
  const auto matrix = [&](AttentionOperand operand, int rows, int columns) {
    return Matrix{node.input(operand).as<float>() + start(operand), static_cast<size_t>(sizes.strides[operand].row), 1,
                  rows, columns};
  };
  pack_panels_for(isa)(matrix(kKeys, sizes.keys, sizes.depth).transposed(), scratch);
  pack_panels_for(isa)(matrix(kValues, sizes.keys, sizes.value_depth), scratch + state.value_panels);
  const Matrix all_queries = matrix(kQueries, sizes.queries, sizes.depth);
  const auto output_step = static_cast<size_t>(sizes.strides[kAttentionOutput].row);
  float* output = node.output().as<float>() + start(kAttentionOutput);

  float inverse_sums[kMostQueries];
  AttentionRows rows = state.rows;
  rows.scores = scratch + state.scores;
  rows.inverse_sums = inverse_sums;
  if (const Tensor* mask = node.optional_input(kAttentionMask)) {
    rows.mask = mask->as<std::byte>() + start(kAttentionMask) * static_cast<int64_t>(element_size(mask->type));
  }
  for (int first = queries.first; first < queries.end; first = rows.queries.end) {
    rows.queries = {first, first + std::min(state.band_queries, queries.end - first)};
    const int seen = rows.is_causal ? std::min(rows.queries.end, sizes.keys) : sizes.keys;
    multiply_panels_for(isa)(
        {all_queries.some_rows(rows.queries), scratch, seen, state.zeros, rows.scores, rows.score_step});
    weigh_scores_for(isa)(rows);
    const PanelProduct mixing = {{rows.scores, rows.score_step, 1, rows.queries.size(), sizes.keys},
                                 scratch + state.value_panels,
                                 sizes.value_depth,
                                 state.zeros,
                                 output + first * output_step,
                                 output_step};
    multiply_panels_for(isa)(mixing);
    scale_rows_for(isa)(mixing, inverse_sums);
  }
}

Status run_attention(const Step& step, Context& context) {
  const auto& state = *static_cast<const AttentionStep*>(step.state);
  const auto heads = static_cast<int>(state.geometry.batch.elements());
  run_row_shares(context, heads, state.geometry.queries, state.parts, [&](int head, Range queries, std::byte* scratch) {
    attend(state, *step.node, context.isa, head, queries, reinterpret_cast<float*>(scratch));
  });
  return {};
}

AttentionRows describe_rows(const Node& node, const AttentionGeometry& sizes) {
  const auto attrs = node.attrs<AttentionAttrs>();
  AttentionRows rows;
  rows.keys = sizes.keys;
  // An odd number of cache lines, so that rows do not compete for the same few sets.
  rows.score_step = (ceil_div<size_t>(sizes.keys, kPanelWidth) | 1) * kPanelWidth;
  rows.scale = attrs.scale;
  rows.is_causal = attrs.causal != 0;
  rows.blind_rows_zero = attrs.blind_rows_zero != 0;
  if (const Tensor* mask = node.optional_input(kAttentionMask)) {
    rows.mask_step = static_cast<size_t>(sizes.strides[kAttentionMask].row) * element_size(mask->type);
    rows.mask_is_bool = mask->type == DType::kBool;
    rows.mask_repeats = sizes.strides[kAttentionMask].column == 0 && sizes.keys > 0;
  }
  return rows;
}

}  // namespace

bool accepts_attention_f32(const Node& node) {
  if (node.op != Op::kAttention) return false;
  const Tensor* mask = node.optional_input(kAttentionMask);
  return maps(node, Numbers::kFloat) && consists_of(node.input(kKeys), Numbers::kFloat) &&
         consists_of(node.input(kValues), Numbers::kFloat) &&
         (mask == nullptr || mask->type == DType::kBool || mask->type == DType::kFloat32);
}

Status plan_attention_f32(Planner& planner, const Node& node) {
  AttentionStep* state = nullptr;
  THIMBLE_TRY(planner.memory().make(state));
  THIMBLE_TRY(settle_attention(node, state->geometry));
  const AttentionGeometry& sizes = state->geometry;
  state->rows = describe_rows(node, sizes);
  state->band_queries = std::min(round_up(kScoreFloats / std::max(sizes.keys, 1) + 1, kQueryGranule), kMostQueries);
  const uint64_t key_floats = Matrix{.rows = sizes.depth, .columns = sizes.keys}.panel_floats();
  const uint64_t panel_floats = key_floats + Matrix{.rows = sizes.keys, .columns = sizes.value_depth}.panel_floats();
  state->value_panels = static_cast<size_t>(key_floats);
  state->scores = static_cast<size_t>(panel_floats);
  planner.need_scratch(sizeof(float) * (panel_floats + uint64_t{state->rows.score_step} * state->band_queries));
  THIMBLE_TRY(make_channel_array(planner, std::max(sizes.keys, sizes.value_depth), state->zeros));
  const float multiplies = 2 * static_cast<float>(node.output().elements()) * static_cast<float>(sizes.keys);
  state->parts = worthwhile_threads(multiplies / 16, planner.threads());
  add_lone_step(planner, node, {"attention_f32", run_attention, state});
  return {};
}

}  // namespace thimble::cpu
