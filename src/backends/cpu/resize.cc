// Plans nearest and bilinear Resize.
#include "backends/cpu/chain.h"
#include "backends/cpu/image_layers.h"
#include "ops/strided_copy.h"

namespace thimble::cpu {
namespace {

Range sampled_rows(const Layer& layer, Range rows) {
  const ResizeSample* samples = static_cast<const ResizeLayer&>(layer).rows;
  return {samples[rows.first].first, samples[rows.end - 1].second + 1};
}

void resize_nearest(const Layer& base, const Band& band) {
  const auto& layer = static_cast<const ResizeLayer&>(base);
  std::byte* to = band.output;
  for (int row = band.rows.first; row < band.rows.end; ++row, to += layer.out_row_bytes) {
    if (row > band.rows.first && layer.rows[row].first == layer.rows[row - 1].first) {
      copy_bytes(to, to - layer.out_row_bytes, layer.out_row_bytes);
      continue;
    }
    const std::byte* from = band.input[layer.rows[row].first];
    const std::span columns(layer.columns, layer.x.output);
    with_run_size(layer.out_row_bytes / layer.x.output, [=](auto pixel) {
      for (size_t column = 0; column < columns.size(); ++column) {
        copy_run(to + column * pixel, from + columns[column].first * pixel, pixel);
      }
    });
  }
}

Status sample_axis(Planner& planner, const Node& node, int axis, Sweep& sweep, const ResizeSample*& result) {
  const auto attrs = node.attrs<ResizeAttrs>();
  sweep.input = static_cast<int>(node.input(0).shape[axis]);
  sweep.output = static_cast<int>(node.output().shape[axis]);
  ResizeSample* samples = nullptr;
  THIMBLE_TRY(planner.memory().make(samples, sweep.output));
  for (int index = 0; index < sweep.output; ++index) {
    samples[index] = resize_sample(attrs, axis == 1 ? attrs.step_y : attrs.step_x, sweep.input, sweep.output, index);
  }
  result = samples;
  return {};
}

Status plan_resize(Planner& planner, const Node& node, const char* kernel, void (*compute)(const Layer&, const Band&)) {
  ResizeLayer* layer = nullptr;
  THIMBLE_TRY(planner.memory().make(layer));
  layer->kernel = kernel;
  layer->compute = compute;
  layer->needs = sampled_rows;
  THIMBLE_TRY(sample_axis(planner, node, 1, layer->y, layer->rows));
  THIMBLE_TRY(sample_axis(planner, node, 2, layer->x, layer->columns));
  const Tensor& input = node.input(0);
  const Tensor& output = node.output();
  layer->batch = static_cast<int>(input.shape[0]);
  layer->in_channels = layer->out_channels = static_cast<int>(input.shape[3]);
  connect(*layer, input, output);
  layer->cycles_per_row = static_cast<float>(output.shape.product(2, 4)) / 6;
  if (compute != resize_nearest) {
    const auto stride = round_up<uint64_t>(output.shape.product(2, 4) + kChannelGranule, kChannelGranule);
    layer->widened_stride = static_cast<size_t>(stride);
    layer->scratch_bytes = 2 * stride * sizeof(float);
    layer->bounds = bounds(output, {});
    layer->input_code = byte_code(input);
    layer->multiplier = input.quantization.scale() / output.quantization.scale();
  }
  Fused fused;
  fused.add(node);
  return add_layer(planner, fused, *layer);
}

bool has_mode(const Node& node, ResizeMode mode) {
  return node.op == Op::kResize && node.attrs<ResizeAttrs>().mode == mode;
}

}  // namespace

bool accepts_resize_nearest(const Node& node) {
  return has_mode(node, ResizeMode::kNearest) && node.input(0).same_encoding(node.output());
}
bool accepts_resize_f32(const Node& node) {
  return has_mode(node, ResizeMode::kBilinear) && maps(node, Numbers::kFloat);
}
bool accepts_resize_q8(const Node& node) {
  return has_mode(node, ResizeMode::kBilinear) && maps(node, Numbers::kQuantized);
}

Status plan_resize_nearest(Planner& planner, const Node& node) {
  return plan_resize(planner, node, "resize_nearest", resize_nearest);
}

Status plan_resize_f32(Planner& planner, const Node& node) {
  return plan_resize(planner, node, "resize_f32", resize_f32_for(planner.isa()));
}

Status plan_resize_q8(Planner& planner, const Node& node) {
  return plan_resize(planner, node, "resize_q8", resize_q8_for(planner.isa()));
}

}  // namespace thimble::cpu
