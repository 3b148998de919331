// Plans a float 3x3 Conv of stride 1 by Winograd's method, where that costs less than the plain one.
#include "backends/cpu/weighted.h"

namespace thimble::cpu {
namespace {

constexpr int kTaps = 3;
constexpr int kPoints = WinogradLayer::kPoints;
constexpr int kOutputs = WinogradLayer::kOutputs;
constexpr int kMinChannels = 12;
// Keeps the sizes of a block within an int.
constexpr int kMaxChannels = 1 << 14;
// A block's transformed tiles should stay in the cache, but the weights are read once for each block.
constexpr int kBlockBytes = 128 << 10;
constexpr int kTileGranule = 8;
constexpr int kMaxBlockTiles = 48;

// Evaluates the polynomial of three taps at each point, scaled for the transform back.
void transform_taps(const float* taps, size_t tap_step, float* points, size_t point_step) {
  constexpr float kNear = WinogradLayer::kNear;
  constexpr float kFar = WinogradLayer::kFar;
  constexpr float kGap = 2 * (kFar * kFar - kNear * kNear);
  float values[WinogradLayer::kInputs][kPanelWidth];
  for (int lane = 0; lane < kPanelWidth; ++lane) {
    const float a = taps[lane];
    const float b = taps[lane + tap_step];
    const float c = taps[lane + 2 * tap_step];
    const auto at = [&](float x, float gap) { return (a + x * x * c + x * b) / (x * x * gap); };
    values[0][lane] = a / (kNear * kNear * kFar * kFar);
    values[1][lane] = at(kNear, -kGap);
    values[2][lane] = at(-kNear, -kGap);
    values[3][lane] = at(kFar, kGap);
    values[4][lane] = at(-kFar, kGap);
    values[5][lane] = c;
  }
  for (size_t point = 0; point < std::size(values); ++point)
    copy_bytes(points + point * point_step, values[point], sizeof(values[point]));
}

// To [point, panel, input, kPanelWidth].
void transform_weights(const ConvTask& task, float* panels) {
  constexpr size_t kSide = WinogradLayer::kInputs;
  const int inputs = task.geometry.in_channels;
  const int outputs = task.geometry.out_channels;
  const size_t point_step = static_cast<size_t>(round_up(outputs, kPanelWidth)) * inputs;
  for (int first = 0; first < outputs; first += kPanelWidth) {
    for (int input = 0; input < inputs; ++input, panels += kPanelWidth) {
      float taps[kTaps * kTaps][kPanelWidth] = {};
      for (int tap = 0; tap < kTaps * kTaps; ++tap) {
        if (task.layout() == Layout::kPanels) {
          const int64_t row = weight_offset(Layout::kPanels, task.geometry.depth(), first, tap * inputs + input);
          copy_bytes(taps[tap], static_cast<const float*>(task.filter) + row, sizeof(taps[tap]));
          continue;
        }
        for (int lane = 0; lane < std::min(kPanelWidth, outputs - first); ++lane) {
          taps[tap][lane] = task.real_weight(first + lane, tap * inputs + input);
        }
      }
      float half_done[kSide * kTaps][kPanelWidth];
      for (int column = 0; column < kTaps; ++column) {
        transform_taps(taps[column], size_t{kTaps} * kPanelWidth, half_done[column], size_t{kTaps} * kPanelWidth);
      }
      for (size_t row = 0; row < kSide; ++row) {
        transform_taps(half_done[row * kTaps], kPanelWidth, panels + row * kSide * point_step, point_step);
      }
    }
  }
}

// For each image.
float estimated_cycles(const ConvGeometry& geometry, int points, float tiles) {
  const auto inputs = static_cast<float>(geometry.in_channels);
  const auto outputs = static_cast<float>(round_up(geometry.out_channels, kPanelWidth));
  const float weights = static_cast<float>(points) * inputs * outputs;
  // Two vectors of multiplies a cycle. Large weights come from memory, two a cycle, and small ones from the cache.
  return tiles * weights / 32 + weights * (weights > 0x1p18F ? 0.5F : 0.1F);
}

Status describe_product(Planner& planner, const ConvGeometry& geometry, int block_tiles, ConvLayer& product) {
  product.groups = kPoints;
  product.group_inputs = round_up(geometry.in_channels, kChannelGranule);
  product.group_outputs = round_up(geometry.out_channels, kChannelGranule);
  // One more line, so that tiles do not all fall in the same sets of the cache.
  product.in_channels = kPoints * product.group_inputs + kChannelGranule;
  product.out_channels = kPoints * product.group_outputs + kChannelGranule;
  product.segment_length = product.segment_words = geometry.in_channels;
  product.y.input = product.y.output = 1;
  const int fitting = kBlockBytes / 4 / (product.in_channels + product.out_channels) / kTileGranule * kTileGranule;
  product.x.input = product.x.output = std::clamp(fitting, block_tiles, kMaxBlockTiles);
  float* zeros = nullptr;
  THIMBLE_TRY(make_channel_array(planner, product.out_channels, zeros));
  product.epilogue.bias = zeros;
  return planner.memory().make(product.segments, 1);
}

}  // namespace

bool accepts_winograd_f32(const Node& node) {
  if (node.op != Op::kConv || !has_tuned_weights(node, Numbers::kFloat) || node.input(1).rank() != 4) return false;
  const auto attrs = node.attrs<ConvAttrs>();
  const Shape& filter = node.input(1).shape;
  const auto is_plain = [](const WindowAxis& axis) { return axis.stride == 1 && axis.dilation == 1; };
  return attrs.groups == 1 && is_plain(attrs.window.y) && is_plain(attrs.window.x) && filter[1] == kTaps &&
         filter[2] == kTaps && std::min(filter[0], filter[3]) >= kMinChannels &&
         std::max(filter[0], filter[3]) <= kMaxChannels;
}

Status plan_winograd_f32(Planner& planner, const Node& node) {
  ConvTask task;
  THIMBLE_TRY(task.settle(node));
  const ConvGeometry& geometry = task.geometry;
  const auto height = static_cast<float>(geometry.y.output);
  const auto tiles = static_cast<float>(ceil_div(geometry.y.output, kOutputs) * ceil_div(geometry.x.output, kOutputs));
  const float transforms = tiles * 8 * static_cast<float>(geometry.in_channels + geometry.out_channels);
  const float cycles = estimated_cycles(geometry, kPoints, tiles) + transforms;
  // It must clearly win, as its weights take four times the memory.
  if (1.3F * cycles > estimated_cycles(geometry, kTaps * kTaps, height * static_cast<float>(geometry.x.output))) {
    return plan_conv_f32(planner, node);
  }

  WinogradLayer* layer = nullptr;
  THIMBLE_TRY(planner.memory().make(layer));
  layer->kernel = "winograd_f32";
  layer->compute = winograd_f32_for(planner.isa());
  layer->row_granule = kOutputs;
  layer->cycles_per_row = cycles / height;
  ConvLayer& product = layer->product;
  const uint64_t bytes = uint64_t{4} * kPoints * geometry.in_channels * round_up(geometry.out_channels, kPanelWidth);
  layer->weight_bytes = static_cast<size_t>(bytes);
  layer->splits_channels = true;
  THIMBLE_TRY(describe_product(planner, geometry, bytes > 4 * kBlockBytes ? kMaxBlockTiles : kTileGranule, product));
  THIMBLE_TRY(planner.derive(
      node.input(1), kWinogradPanels, bytes,
      [&](std::byte* panels) { transform_weights(task, reinterpret_cast<float*>(panels)); }, product.weights));
  product.x.input = product.x.output = std::min(product.x.output, static_cast<int>(tiles));
  layer->scratch_bytes = uint64_t{4} * product.x.output * (product.in_channels + product.out_channels);
  Fused fused;
  THIMBLE_TRY(plan_weighted_f32(planner, task, *layer, fused));
  return add_layer(planner, fused, *layer);
}

}  // namespace thimble::cpu
