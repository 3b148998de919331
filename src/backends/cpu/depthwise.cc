// Plans Conv with one input and one output in each group.
#include "backends/cpu/weighted.h"

namespace thimble::cpu {
namespace {

// Keeps the size of the table of rows within an int.
constexpr int64_t kMaxRows = 1 << 16;

bool accepts(const Node& node, Numbers numbers) {
  if (node.op != Op::kConv || !has_tuned_weights(node, numbers)) return false;
  const Shape& filter = node.input(1).shape;
  return filter.back() == 1 && filter[1] <= kMaxRows && filter[0] > 1 && filter[0] == node.attrs<ConvAttrs>().groups;
}

uint64_t weight_bytes(const ConvGeometry& geometry, const DepthwiseLayer& layer) {
  return uint64_t{4} * layer.parts * layer.planes * geometry.x.taps *
         round_up<int64_t>(geometry.groups, kChannelGranule);
}

size_t tap_bytes(const ConvGeometry& geometry) { return 4 * round_up<size_t>(geometry.groups, kChannelGranule); }

void pack_floats(const ConvTask& task, std::byte* weights) {
  for (int tap = 0; tap < task.geometry.depth(); ++tap, weights += tap_bytes(task.geometry)) {
    auto* words = reinterpret_cast<float*>(weights);
    for (int channel = 0; channel < task.geometry.groups; ++channel) words[channel] = task.real_weight(channel, tap);
  }
}

void pack_bytes(const ConvTask& task, const DepthwiseLayer& layer, int depth, std::byte* weights) {
  const ConvGeometry geometry = task.geometry;
  const ByteCode code = task.filter_code;
  const size_t part_bytes = tap_bytes(geometry) * layer.planes * geometry.x.taps;
  for (int tap = 0; tap < geometry.depth(); ++tap) {
    const int row = tap / geometry.x.taps;
    const int index = row % depth;
    std::byte* word = weights + (row / depth * geometry.x.taps + tap % geometry.x.taps) * tap_bytes(geometry);
    const uint8_t* from = task.byte_weight(0, tap);
    for (size_t channel = 0; channel < static_cast<size_t>(geometry.groups); ++channel, word += 4) {
      int32_t rest = (from[channel * geometry.depth()] ^ code.flip) - code.zero;
      for (std::byte* part = word; rest != 0; part += part_bytes) {
        const int32_t piece = depth == 4 ? std::clamp(rest, INT8_MIN, INT8_MAX) : rest;
        put_weight(part, depth, index, piece);
        rest -= piece;
      }
    }
  }
}

// How many bytes it takes to add up to any weight that the filter's zero point allows.
int byte_parts(const ByteCode& code) { return code.zero == 0x80 ? 1 : (code.zero == 0 ? 3 : 2); }

Status finish(Planner& planner, const Fused& fused, DepthwiseLayer& layer) {
  const int tap_rows = layer.parts * layer.planes;
  // This also bounds the kernels' offsets into the padding.
  const Shape padded = {4, tap_rows + 1, int64_t{layer.padded_width} + int64_t{8} * layer.x.stride + layer.x.pad_before,
                        layer.in_channels};
  THIMBLE_REQUIRE(padded.is_valid(), "the padded rows are too large");
  layer.scratch_bytes = layer.pointer_bytes();
  if (layer.input->is_quantized())
    layer.scratch_bytes +=
        layer.planes * (uint64_t{4} * layer.padded_width * layer.in_channels + kStagingSlack + os::kAlignment);
  std::byte* zero_row = nullptr;
  THIMBLE_TRY(planner.memory().make(zero_row, layer.in_row_bytes));
  std::fill_n(zero_row, layer.in_row_bytes, static_cast<std::byte>(layer.input->quantization.zero_point()));
  layer.zero_row = zero_row;
  const float vectors =
      static_cast<float>(layer.x.output) * static_cast<float>(ceil_div(layer.out_channels, kChannelGranule));
  layer.cycles_per_row = vectors * (3 + static_cast<float>(tap_rows) * static_cast<float>(layer.x.taps) / 2);
  return add_layer(planner, fused, layer);
}

}  // namespace

bool accepts_depthwise_f32(const Node& node) { return accepts(node, Numbers::kFloat); }
bool accepts_depthwise_q8(const Node& node) { return accepts(node, Numbers::kQuantized); }

Status plan_depthwise_f32(Planner& planner, const Node& node) {
  ConvTask task;
  THIMBLE_TRY(task.settle(node));
  DepthwiseLayer* layer = nullptr;
  THIMBLE_TRY(planner.memory().make(layer));
  layer->kernel = "depthwise_f32";
  layer->compute = depthwise_f32_for(planner.isa());
  layer->planes = task.geometry.y.taps;
  layer->weight_bytes = static_cast<size_t>(weight_bytes(task.geometry, *layer));
  THIMBLE_TRY(planner.derive(
      node.input(1), kFloatDepthwise, weight_bytes(task.geometry, *layer),
      [&](std::byte* weights) { pack_floats(task, weights); }, layer->weights));
  Fused fused;
  THIMBLE_TRY(plan_weighted_f32(planner, task, *layer, fused));
  return finish(planner, fused, *layer);
}

Status plan_depthwise_q8(Planner& planner, const Node& node) {
  ConvTask task;
  THIMBLE_TRY(task.settle(node));
  task.fuses = false;
  DepthwiseLayer* layer = nullptr;
  THIMBLE_TRY(planner.memory().make(layer));
  layer->kernel = "depthwise_q8";
  layer->compute = depthwise_q8_for(planner.isa());
  const int depth = dot_format(planner.isa()).depth;
  layer->planes = ceil_div(task.geometry.y.taps, depth);
  layer->parts = depth == 4 ? byte_parts(task.filter_code) : 1;
  const uint64_t bytes = weight_bytes(task.geometry, *layer);
  layer->weight_bytes = static_cast<size_t>(bytes);
  THIMBLE_TRY(planner.derive(
      node.input(1), depth == 4 ? kByteDepthwise : kPairDepthwise, bytes,
      [&](std::byte* weights) { pack_bytes(task, *layer, depth, weights); }, layer->weights));
  Fused fused;
  THIMBLE_TRY(plan_weighted_q8(planner, task, *layer, fused));
  return finish(planner, fused, *layer);
}

}  // namespace thimble::cpu
