// Plans dense and grouped Conv, and FullyConnected.
#include "backends/cpu/cache.h"
#include "backends/cpu/panels.h"

namespace thimble::cpu {
namespace {

// Enough to fill many tiles, and few enough that the staged rows stay in the cache.
constexpr int kStagedPixels = 192;

bool is_dense(const Node& node) { return node.op == Op::kConv || node.op == Op::kFullyConnected; }

// A word must not end past its window, since zero times what lies there may be NaN.
bool suits_halves([[maybe_unused]] const Planner& planner, [[maybe_unused]] const ConvGeometry& geometry) {
#if defined(__aarch64__)
  return planner.fp16() && planner.isa() >= Isa::kNeonDot && geometry.group_inputs() % 2 == 0 &&
         held_half_conv() != nullptr;
#else
  return false;
#endif
}

// Says where each window's elements are, in the input or in its staged copy.
Status lay_out_windows(Planner& planner, const ConvGeometry& geometry, WordFormat format, ConvLayer& layer) {
  const Sweep& y = layer.y;
  const Sweep& x = layer.x;
  const size_t element = 4 / format.depth;
  const bool is_padded =
      y.pad_before > 0 || x.pad_before > 0 || y.position(y.output - 1) >= y.input || layer.padded_width > x.input;
  const bool is_words = format.depth == 1 || (format.depth == 4 && segment_length(geometry) % (4 * format.words) == 0 &&
                                              layer.input_code.flip == format.offset);
  if (!is_words || y.taps > 1 || is_padded) {
    layer.staged_rows = std::min(y.output, ceil_div(kStagedPixels, x.output));
    const Shape staged = {(layer.staged_rows - 1) * y.stride + y.extent(), layer.padded_width, layer.in_channels};
    THIMBLE_REQUIRE(staged.is_valid(), "the padded input {} is too large", staged);
    layer.scratch_bytes = static_cast<uint64_t>(staged.elements()) * element + kStagingSlack;
  }
  layer.groups = geometry.groups;
  layer.group_inputs = geometry.group_inputs();
  layer.group_outputs = geometry.group_outputs();
  layer.segment_length = segment_length(geometry);
  layer.segment_words = segment_words(geometry, format);
  const size_t across = has_segment_per_tap(geometry) ? x.taps : 1;
  THIMBLE_TRY(planner.memory().make(layer.segments, y.taps * across));
  for (size_t index = 0; index < layer.segments.size(); ++index) {
    layer.segments[index] =
        (index / across * y.dilation * layer.padded_width + index % across * x.dilation) * layer.in_channels * element;
  }

  const size_t tile_bytes = 8 * element * layer.in_channels;
  layer.block_tiles = static_cast<int>(std::clamp<size_t>(second_level_cache_bytes() / 4 / tile_bytes,
                                                          ConvLayer::kFewestBlockTiles, ConvLayer::kMostBlockTiles));
  layer.splits_channels = geometry.groups == 1;
  // Two vectors of words a cycle, but with a lone pixel the weights come no faster than the cache gives them.
  const float pixels = static_cast<float>(x.output) + 4.0F / static_cast<float>(y.output);
  layer.cycles_per_row =
      pixels * (static_cast<float>(layer.weight_bytes) / 128 + static_cast<float>(layer.out_channels) / 8);
  return {};
}

Status plan_conv(Planner& planner, const Node& node, MakeConv make) {
  ConvTask task;
  THIMBLE_TRY(task.settle(node));
  THIMBLE_TRY(widen_if_narrow(planner, task));
  ConvLayer* layer = nullptr;
  Fused fused;
  THIMBLE_TRY(make(planner, task, layer, fused));
  return add_layer(planner, fused, *layer);
}

}  // namespace

Status make_conv_f32(Planner& planner, const ConvTask& task, ConvLayer*& layer, Fused& fused) {
  if (suits_halves(planner, task.geometry)) return held_half_conv()(planner, task, layer, fused);
  THIMBLE_TRY(planner.memory().make(layer));
  layer->kernel = "conv_f32";
  layer->compute = conv_f32_for(planner.isa());
  THIMBLE_TRY(find_float_panels(planner, task, *layer));
  THIMBLE_TRY(plan_weighted_f32(planner, task, *layer, fused));
  return lay_out_windows(planner, task.geometry, kFloatFormat, *layer);
}

#if defined(__aarch64__)
Status make_conv_f16(Planner& planner, const ConvTask& task, ConvLayer*& layer, Fused& fused) {
  THIMBLE_TRY(planner.memory().make(layer));
  layer->kernel = "conv_f16";
  layer->compute = neondot::conv_f16;
  THIMBLE_TRY(find_half_panels(planner, task, *layer));
  THIMBLE_TRY(plan_weighted_f32(planner, task, *layer, fused));
  return lay_out_windows(planner, task.geometry, kHalfFormat, *layer);
}
#endif

Status make_conv_q8(Planner& planner, const ConvTask& task, ConvLayer*& layer, Fused& fused) {
  THIMBLE_TRY(planner.memory().make(layer));
  layer->kernel = "conv_q8";
  layer->compute = conv_q8_for(planner.isa());
  const WordFormat format = dot_format(planner.isa());
  THIMBLE_TRY(find_dot_panels(planner, task, format, *layer));
  THIMBLE_TRY(plan_weighted_q8(planner, task, *layer, fused));
  return lay_out_windows(planner, task.geometry, format, *layer);
}

bool accepts_conv_f32(const Node& node) { return is_dense(node) && has_tuned_weights(node, Numbers::kFloat); }
bool accepts_conv_q8(const Node& node) { return is_dense(node) && has_tuned_weights(node, Numbers::kQuantized); }

Status plan_conv_f32(Planner& planner, const Node& node) { return plan_conv(planner, node, make_conv_f32); }
Status plan_conv_q8(Planner& planner, const Node& node) { return plan_conv(planner, node, make_conv_q8); }

}  // namespace thimble::cpu
