// Plans Normalize.
#include "ops/normalize.h"

#include "backends/cpu/norm_kernels.h"
#include "backends/cpu/support.h"

namespace thimble::cpu {
namespace {

// Pixels are measured in blocks that stay in the first-level cache between their two passes.
constexpr int kBlockFloats = 6 << 10;
constexpr int kFewestBlockPixels = 32;

// Of some numbers. Two sets merge without loss.
struct Moments {
  void add(const Moments& other) {
    if (other.count == 0) return;
    const double distance = other.mean - mean;
    const double weight = other.count / (count + other.count);
    squares += other.squares + distance * distance * count * weight;
    mean += distance * weight;
    count += other.count;
  }

  double count = 0;
  double mean = 0;
  double squares = 0;  // of distances from the mean
};

struct NormStep {
  NormalizeGeometry geometry;
  NormRows rule;  // its scale and bias are for a node that has none
  int parts;
  // With groups.
  Moments* moments;  // [part, channel]
  float* means;
  float* scales;
};

NormRows some_rows(const NormStep& state, const Node& node, int first, int count) {
  NormRows rows = state.rule;
  rows.input = node.input(0).as<float>() + first * rows.channels;
  rows.output = node.output().as<float>() + first * rows.channels;
  rows.count = count;
  if (const Tensor* scale = node.optional_input(1)) rows.scale = scale->as<float>();
  if (const Tensor* bias = node.optional_input(2)) rows.bias = bias->as<float>();
  return rows;
}

Status run_rows(const Step& step, Context& context) {
  const auto& state = *static_cast<const NormStep*>(step.state);
  run_shares(context, state.geometry.samples, state.parts, 1, [&](Range rows) {
    normalize_rows_for(context.isa)(some_rows(state, *step.node, rows.first, rows.size()));
  });
  return {};
}

void measure(NormRows rows, Isa isa, Moments* moments, float* scratch) {
  float* squares = scratch + round_up<size_t>(rows.channels, kChannelGranule);
  std::fill_n(moments, rows.channels, Moments());
  const size_t block = std::max<size_t>(kBlockFloats / rows.channels, kFewestBlockPixels);
  for (size_t left = rows.count; left > 0; left -= rows.count, rows.input += rows.count * rows.channels) {
    rows.count = std::min(left, block);
    measure_channels_for(isa)(rows, scratch, squares);
    for (size_t channel = 0; channel < rows.channels; ++channel) {
      moments[channel].add({static_cast<double>(rows.count), scratch[channel], squares[channel]});
    }
  }
}

void settle_groups(const NormStep& state, const NormRows& rows) {
  const size_t size = state.geometry.group_channels;
  for (size_t first = 0; first < rows.channels; first += size) {
    Moments group;
    for (int part = 0; part < state.parts; ++part) {
      for (const Moments& own : std::span(state.moments + part * rows.channels + first, size)) group.add(own);
    }
    const double variance = group.squares / group.count + (rows.is_centered ? 0 : group.mean * group.mean);
    for (size_t channel = first; channel < first + size; ++channel) {
      state.means[channel] = rows.is_centered ? static_cast<float>(group.mean) : 0;
      state.scales[channel] = static_cast<float>(rows.scale[channel] / std::sqrt(variance + rows.epsilon));
    }
  }
}

Status run_groups(const Step& step, Context& context) {
  const auto& state = *static_cast<const NormStep*>(step.state);
  const int pixels = state.geometry.pixels;
  for (int sample = 0; sample < state.geometry.samples; ++sample) {
    const auto rows_of = [&](int part) {
      const Range range = share(pixels, part, state.parts);
      return some_rows(state, *step.node, sample * pixels + range.first, range.size());
    };
    context.threads.run(state.parts, [&](int part, int thread) {
      measure(rows_of(part), context.isa, state.moments + part * state.rule.channels,
              reinterpret_cast<float*>(context.thread_scratch(thread)));
    });
    settle_groups(state, rows_of(0));
    context.threads.run(state.parts, [&](int part, int /*thread*/) {
      NormRows rows = rows_of(part);
      rows.scale = state.scales;
      normalize_channels_for(context.isa)(rows, state.means);
    });
  }
  return {};
}

}  // namespace

bool accepts_normalize_f32(const Node& node) {
  return node.op == Op::kNormalize && consists_of(node.output(), Numbers::kFloat) &&
         std::all_of(node.inputs.begin(), node.inputs.end(),
                     [](const Tensor* input) { return input == nullptr || consists_of(*input, Numbers::kFloat); });
}

Status plan_normalize_f32(Planner& planner, const Node& node) {
  NormStep* state = nullptr;
  THIMBLE_TRY(planner.memory().make(state));
  THIMBLE_TRY(settle_normalize(node, state->geometry));
  const auto attrs = node.attrs<NormalizeAttrs>();
  const auto channels = static_cast<int>(node.output().shape.back());
  float* ones = nullptr;
  float* zeros = nullptr;
  for (float** array : {&ones, &zeros, &state->means, &state->scales}) {
    THIMBLE_TRY(make_channel_array(planner, channels, *array));
  }
  std::fill_n(ones, channels, 1.0F);
  state->rule = {.channels = static_cast<size_t>(channels),
                 .scale = ones,
                 .bias = zeros,
                 .bounds = bounds(node.output(), attrs.clamp),
                 .epsilon = attrs.epsilon,
                 .is_centered = attrs.centered != 0};
  const bool is_by_row = state->geometry.pixels == 1 && state->geometry.groups == 1;
  const int rows = is_by_row ? state->geometry.samples : state->geometry.pixels;
  state->parts = std::min(rows, worthwhile_threads(static_cast<float>(rows * channels) / 4, planner.threads()));
  if (!is_by_row) {
    THIMBLE_TRY(planner.memory().make(state->moments, static_cast<uint64_t>(state->parts) * channels));
    planner.need_scratch(2 * sizeof(float) * round_up<uint64_t>(channels, kChannelGranule));
  }
  add_lone_step(planner, node, {"normalize_f32", is_by_row ? run_rows : run_groups, state});
  return {};
}

}  // namespace thimble::cpu
