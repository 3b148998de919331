// Plans TransposeConv as a plain convolution that gives each input pixel's whole block of output pixels as channels,
// and a layer that spreads those out.
#include "backends/cpu/weighted.h"
#include "ops/strided_copy.h"

namespace thimble::cpu {
namespace {

// Keeps the strides and dilations within ConvTask::variant.
constexpr int32_t kMaxStep = 255;

// Its input has a pixel for each block. `y` and `x` have the strides and padding of the TransposeConv.
Range blocks_under(const Layer& layer, Range rows) {
  const Sweep& y = layer.y;
  return {(rows.first + y.pad_before) / y.stride, (rows.end - 1 + y.pad_before) / y.stride + 1};
}

void spread_blocks(const Layer& layer, const Band& band) {
  const size_t pixel = layer.out_row_bytes / layer.x.output;
  const size_t run = pixel * layer.x.stride;
  const size_t block = run * layer.y.stride;
  const size_t skipped = pixel * layer.x.pad_before;
  std::byte* to = band.output;
  for (int row = band.rows.first + layer.y.pad_before; row < band.rows.end + layer.y.pad_before; ++row) {
    const std::byte* from = band.input[row / layer.y.stride] + row % layer.y.stride * run + skipped / run * block;
    const size_t head = std::min(run - skipped % run, layer.out_row_bytes);
    const size_t rest = layer.out_row_bytes - head;
    copy_run(to, from + skipped % run, head);
    with_run_size(run, [to = to + head, from = from + block, count = rest / run, block](auto bytes) {
      for (size_t index = 0; index < count; ++index) copy_run(to + index * bytes, from + index * block, bytes);
    });
    to += layer.out_row_bytes;
    if (rest % run != 0) copy_run(to - rest % run, from + (rest / run + 1) * block, rest % run);
  }
}

// The plain convolution's window on an axis where `reversed` is the Conv that the node reverses.
Sweep block_sweep(const Sweep& reversed) {
  const int taps = ceil_div(reversed.extent(), reversed.stride);
  return {.input = reversed.output,
          .output = (reversed.input - 1 + reversed.pad_before) / reversed.stride + 1,
          .taps = taps,
          .pad_before = taps - 1};
}

// The node's tap that a tap of the plain convolution has at a place in the block, or -1.
int source_tap(const Sweep& reversed, const Sweep& plain, int place, int tap) {
  const int distance = place + (plain.taps - 1 - tap) * reversed.stride;
  return distance % reversed.dilation == 0 && distance < reversed.extent() ? distance / reversed.dilation : -1;
}

void untranspose(const Tensor& filter, const ConvGeometry& node, const ConvGeometry& plain, std::byte* data) {
  Tensor to;
  to.type = filter.type;
  to.data = data;
  int64_t at = 0;
  for (int output = 0; output < plain.out_channels; ++output) {
    const int channel = output % node.out_channels;
    const int place = output / node.out_channels;
    for (int tap = 0; tap < plain.y.taps * plain.x.taps; ++tap, at += node.in_channels) {
      const int row = source_tap(node.y, plain.y, place / node.x.stride, tap / plain.x.taps);
      const int column = source_tap(node.x, plain.x, place % node.x.stride, tap % plain.x.taps);
      if (row >= 0 && column >= 0) {
        const int source = ((channel * node.y.taps + row) * node.x.taps + column) * node.in_channels;
        copy_elements(to, at, filter, source, node.in_channels);
      } else if (filter.is_quantized()) {
        for (int k = 0; k < node.in_channels; ++k) store_int(to, at + k, filter.quantization.zero_point(channel));
      }
    }
  }
}

Status plan_transposed(Planner& planner, const Node& node, MakeConv make_conv) {
  ConvTask task;
  THIMBLE_TRY(task.settle(node));
  const ConvGeometry own = task.geometry;
  ConvGeometry& plain = task.geometry;
  plain.y = block_sweep(own.y);
  plain.x = block_sweep(own.x);
  const Shape weights = {own.y.stride, own.x.stride, own.out_channels, plain.y.taps, plain.x.taps, own.in_channels};
  const Shape blocks = {plain.y.output, plain.x.output, own.y.stride, own.x.stride, own.out_channels};
  THIMBLE_REQUIRE(weights.is_valid() && blocks.is_valid(), "the strides, dilations or padding are too large");
  plain.out_channels = static_cast<int>(weights.product(0, 3));
  task.fuses = false;
  task.variant = 0;
  for (const int step : {own.y.stride, own.x.stride, own.y.dilation, own.x.dilation})
    task.variant = (task.variant | step) << 8;
  task.variant |= uint64_t{1} << 63;

  const Tensor& filter = node.input(1);
  const std::byte* derived = nullptr;
  THIMBLE_TRY(planner.derive(
      filter, task.variant | kUntransposed, weights.elements() * element_size(filter.type),
      [&](std::byte* data) { untranspose(filter, own, plain, data); }, derived));
  task.filter = derived;
  ConvLayer* conv = nullptr;
  Fused fused;
  THIMBLE_TRY(make_conv(planner, task, conv, fused));

  Layer* spread = nullptr;
  THIMBLE_TRY(planner.memory().make(spread));
  *spread = {
      .kernel = "spread", .compute = spread_blocks, .needs = blocks_under, .batch = own.batch, .y = own.y, .x = own.x};
  spread->y.input = plain.y.output;
  spread->x.input = plain.x.output;
  spread->y.output = own.y.input;
  spread->x.output = own.x.input;
  spread->in_channels = plain.out_channels;
  spread->out_channels = own.out_channels;
  spread->cycles_per_row = static_cast<float>(own.x.input) * (1 + static_cast<float>(own.out_channels) / 8);
  connect(*spread, node.output(), node.output());
  return add_layer(planner, fused, *conv, spread);
}

bool accepts(const Node& node, Numbers numbers) {
  if (node.op != Op::kTransposeConv) return false;
  const auto attrs = node.attrs<ConvAttrs>();
  const Window& window = attrs.window;
  return attrs.groups == 1 && has_tuned_weights(node, numbers) &&
         std::max({window.y.stride, window.x.stride, window.y.dilation, window.x.dilation}) <= kMaxStep;
}

}  // namespace

bool accepts_transpose_conv_f32(const Node& node) { return accepts(node, Numbers::kFloat); }
bool accepts_transpose_conv_q8(const Node& node) { return accepts(node, Numbers::kQuantized); }

Status plan_transpose_conv_f32(Planner& planner, const Node& node) {
  return plan_transposed(planner, node, make_conv_f32);
}
Status plan_transpose_conv_q8(Planner& planner, const Node& node) {
  return plan_transposed(planner, node, make_conv_q8);
}

}  // namespace thimble::cpu
