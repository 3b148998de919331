// Plans dense and grouped Conv, and FullyConnected.
#include "backends/cpu/weighted.h"

namespace thimble::cpu {
namespace {

// Enough to fill many tiles, and few enough that the staged rows stay in the cache.
constexpr int kStagedPixels = 192;

bool is_dense(const Node& node) { return node.op == Op::kConv || node.op == Op::kFullyConnected; }

// Otherwise a row of taps is one run of the input.
bool has_segment_per_tap(const ConvGeometry& geometry) {
  return geometry.x.taps > 1 && (geometry.groups > 1 || geometry.x.dilation > 1);
}

int segment_length(const ConvGeometry& geometry) {
  return geometry.group_inputs() * (has_segment_per_tap(geometry) ? 1 : geometry.x.taps);
}

uint64_t panel_bytes(const ConvGeometry& geometry, int word_depth) {
  const int length = segment_length(geometry);
  return static_cast<uint64_t>(geometry.depth() / length) * ceil_div(length, word_depth) * kPanelWidth * 4;
}

uint64_t weight_bytes(const ConvGeometry& geometry, int word_depth) {
  return panel_bytes(geometry, word_depth) * ceil_div(geometry.group_outputs(), kPanelWidth) * geometry.groups;
}

// An output's first word; its next is kPanelWidth words on.
std::byte* first_word(std::byte* panels, const ConvGeometry& geometry, int word_depth, int output) {
  const int in_group = output % geometry.group_outputs();
  const int panel =
      output / geometry.group_outputs() * ceil_div(geometry.group_outputs(), kPanelWidth) + in_group / kPanelWidth;
  return panels + panel * static_cast<size_t>(panel_bytes(geometry, word_depth)) + size_t{4} * (in_group % kPanelWidth);
}

void pack_floats(const ConvTask& task, std::byte* panels) {
  const int depth = task.geometry.depth();
  for (int output = 0; output < task.geometry.out_channels; ++output) {
    auto* word = reinterpret_cast<float*>(first_word(panels, task.geometry, 1, output));
    for (int k = 0; k < depth; ++k, word += kPanelWidth) *word = task.real_weight(output, k);
  }
}

void pack_bytes(const ConvTask& task, DotFormat format, int32_t excess, std::byte* panels, int32_t* sums) {
  const int word_depth = format.depth;
  const int depth = task.geometry.depth();
  const int length = segment_length(task.geometry);
  const ByteCode code = task.filter_code;
  const uint8_t* weights = task.filter_bytes();
  for (int output = 0; output < task.geometry.out_channels; ++output) {
    uint32_t sum = 0;
    for (int k = 0; k < depth; ++k) sum += (weights[k] ^ code.flip) - code.zero;
    sums[output] = static_cast<int32_t>(sum);
    std::byte* word = first_word(panels, task.geometry, word_depth, output);
    const int index_step = format.splits_pairs ? 4 : 1;
    if (format.splits_pairs) word -= sizeof(int16_t) * (output % task.geometry.group_outputs() % 4);
    for (int segment = 0; segment < depth; segment += length, weights += length) {
      for (int k = 0; k < length; k += word_depth, word += 4 * kPanelWidth) {
        if (word_depth == 4 && length - k >= 4) {
          uint32_t four = 0;
          copy_bytes(&four, weights + k, 4);
          four ^= (code.flip ^ 0x80U) * 0x01010101U;
          copy_bytes(word, &four, 4);
          continue;
        }
        for (int index = 0; index < std::min(word_depth, length - k); ++index) {
          put_weight(word, word_depth, index * index_step, (weights[k + index] ^ code.flip) - code.zero - excess);
        }
      }
    }
  }
}

// Says where each window's elements are, in the input or in its staged copy.
Status lay_out_windows(Planner& planner, const ConvGeometry& geometry, int word_depth, ConvLayer& layer) {
  const Sweep& y = layer.y;
  const Sweep& x = layer.x;
  const size_t element = 4 / word_depth;
  const bool is_padded =
      y.pad_before > 0 || x.pad_before > 0 || y.position(y.output - 1) >= y.input || layer.padded_width > x.input;
  const bool is_words = word_depth == 1 || (word_depth == 4 && segment_length(geometry) % 4 == 0 &&
                                            layer.input_code.flip == dot_format(planner.isa()).offset);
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
  layer.segment_words = ceil_div(layer.segment_length, word_depth);
  const size_t across = has_segment_per_tap(geometry) ? x.taps : 1;
  THIMBLE_TRY(planner.memory().make(layer.segments, y.taps * across));
  for (size_t index = 0; index < layer.segments.size(); ++index) {
    layer.segments[index] =
        (index / across * y.dilation * layer.padded_width + index % across * x.dilation) * layer.in_channels * element;
  }

  layer.weight_bytes = static_cast<size_t>(weight_bytes(geometry, word_depth));
  layer.splits_channels = geometry.groups == 1;
  // Two vectors of words a cycle, but with a lone pixel the weights come no faster than the cache gives them.
  const float pixels = static_cast<float>(x.output) + 4.0F / static_cast<float>(y.output);
  layer.cycles_per_row =
      pixels * (static_cast<float>(layer.weight_bytes) / 128 + static_cast<float>(layer.out_channels) / 8);
  return {};
}

using MakeConv = Status (*)(Planner&, const ConvTask&, ConvLayer*&, Fused&);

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
  THIMBLE_TRY(planner.memory().make(layer));
  layer->kernel = "conv_f32";
  layer->compute = conv_f32_for(planner.isa());
  const Tensor& filter = task.node->input(1);
  layer->weights = static_cast<const std::byte*>(task.filter);
  if (filter.layout != Layout::kPanels || task.geometry.groups > 1) {
    THIMBLE_TRY(planner.derive(
        filter, task.variant | kFloatPanels, weight_bytes(task.geometry, 1),
        [&](std::byte* panels) { pack_floats(task, panels); }, layer->weights));
  }
  THIMBLE_TRY(plan_weighted_f32(planner, task, *layer, fused));
  return lay_out_windows(planner, task.geometry, 1, *layer);
}

Status make_conv_q8(Planner& planner, const ConvTask& task, ConvLayer*& layer, Fused& fused) {
  THIMBLE_TRY(planner.memory().make(layer));
  layer->kernel = "conv_q8";
  layer->compute = conv_q8_for(planner.isa());
  const DotFormat format = dot_format(planner.isa());
  const int depth = format.depth;
  layer->weight_excess = depth == 4 ? 0x80 - task.filter_code.zero : 0;
  const uint64_t bytes = weight_bytes(task.geometry, depth);
  const auto pack = [&](std::byte* panels) {
    pack_bytes(task, format, layer->weight_excess, panels, reinterpret_cast<int32_t*>(panels + bytes));
  };
  const uint64_t variant = task.variant | kDotPanels | depth | (format.splits_pairs ? kSplitPairs : 0) |
                           (has_segment_per_tap(task.geometry) ? kSegmentPerTap : 0);
  THIMBLE_TRY(planner.derive(task.node->input(1), variant, bytes + uint64_t{4} * task.geometry.out_channels, pack,
                             layer->weights));
  THIMBLE_TRY(plan_weighted_q8(planner, task, reinterpret_cast<const int32_t*>(layer->weights + bytes), *layer, fused));
  return lay_out_windows(planner, task.geometry, depth, *layer);
}

bool accepts_conv_f32(const Node& node) { return is_dense(node) && has_tuned_weights(node, Numbers::kFloat); }
bool accepts_conv_q8(const Node& node) { return is_dense(node) && has_tuned_weights(node, Numbers::kQuantized); }

Status plan_conv_f32(Planner& planner, const Node& node) { return plan_conv(planner, node, make_conv_f32); }
Status plan_conv_q8(Planner& planner, const Node& node) { return plan_conv(planner, node, make_conv_q8); }

}  // namespace thimble::cpu
