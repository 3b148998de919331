#include "ops/unpool.h"

#include "ops/checks.h"

namespace thimble {
namespace {

Status require_float(const Node& node) {
  for (const std::span<Tensor*> tensors : {node.inputs, node.outputs}) {
    for (const Tensor* tensor : tensors) THIMBLE_REQUIRE(tensor->type == DType::kFloat32, "it needs float32");
  }
  return {};
}

}  // namespace

Status settle_unpool(const Node& node, Sweep& y, Sweep& x) {
  const auto attrs = node.attrs<PoolAttrs>();
  const Shape& shape = node.input(0).shape;
  THIMBLE_TRY(require_rank(node.input(0), 4, "the input"));
  const Shape size = {shape[1] * attrs.height, shape[2] * attrs.width};
  THIMBLE_REQUIRE(size.is_valid() && shape == node.input(1).shape, "shape {} does not fit the window and taps {}",
                  shape, node.input(1).shape);
  THIMBLE_TRY(settle_window(attrs.window.padding, attrs.window.y, size[0], attrs.height, false, y));
  return settle_window(attrs.window.padding, attrs.window.x, size[1], attrs.width, false, x);
}

Status infer_pool_taps(const Node& node) {
  THIMBLE_TRY(require_float(node));
  return infer_pool(node);
}

Status evaluate_pool_taps(const Node& node, Workspace& workspace) {
  Sweep y;
  Sweep x;
  THIMBLE_TRY(settle_pool(node, y, x));
  const int64_t channels = node.output().shape[3];
  float* best = nullptr;
  THIMBLE_TRY(workspace.scratch.make(best, channels));
  float* winners = node.output().as<float>();
  for (int pixel = 0; pixel < node.output().shape.product(0, 3); ++pixel, winners += channels) {
    const int row = pixel / x.output % y.output;
    const int column = pixel % x.output;
    const int64_t first_row = int64_t{pixel / x.output / y.output} * y.input;
    THIMBLE_TRY(workspace.spend(channels * averaged_taps(y, row, false) * averaged_taps(x, column, false)));
    std::fill_n(best, channels, -INFINITY);
    std::fill_n(winners, channels, 0.0F);
    for (int tap_y = y.first_tap(row); tap_y < y.end_tap(row); ++tap_y) {
      for (int tap_x = x.first_tap(column); tap_x < x.end_tap(column); ++tap_x) {
        const int64_t place = (first_row + y.position(row, tap_y)) * x.input + x.position(column, tap_x);
        const float* values = node.input(0).as<const float>() + place * channels;
        const auto tap = static_cast<float>(int64_t{tap_y} * x.taps + tap_x);
        for (int64_t c = 0; c < channels; ++c) {
          // Taps only grow, so a maximum stands in for a branch that could not be predicted.
          const float candidate = values[c] > best[c] ? tap : 0;
          const float highest = std::max(best[c], values[c]);
          winners[c] = std::fmax(winners[c], candidate);
          best[c] = highest;
        }
      }
    }
  }
  return {};
}

Status infer_unpool(const Node& node) {
  Sweep y;
  Sweep x;
  THIMBLE_TRY(require_float(node));
  THIMBLE_TRY(settle_unpool(node, y, x));
  node.output().shape = {node.input(0).shape[0], y.input, x.input, node.input(0).shape[3]};
  return {};
}

Status evaluate_unpool(const Node& node, Workspace& /*workspace*/) {
  Sweep y;
  Sweep x;
  THIMBLE_TRY(settle_unpool(node, y, x));
  const Shape& shape = node.input(0).shape;
  const float* values = node.input(0).as<const float>();
  const float* taps = node.input(1).as<const float>();
  float* output = node.output().as<float>();
  std::fill_n(output, node.output().elements(), 0.0F);
  const auto window = static_cast<float>(int64_t{y.taps} * x.taps);
  for (int64_t pixel = 0; pixel < shape.product(0, 3); ++pixel) {
    const int64_t top = pixel / shape[2] % shape[1] * y.stride - y.pad_before;
    const int64_t left = pixel % shape[2] * x.stride - x.pad_before;
    const int64_t first_row = pixel / shape[2] / shape[1] * y.input;
    for (int64_t c = 0; c < shape[3]; ++c, ++values, ++taps) {
      THIMBLE_REQUIRE(*taps >= 0 && *taps < window, "a tap is outside the window");
      const auto tap = static_cast<int>(*taps);
      const int64_t row = top + int64_t{tap / x.taps} * y.dilation;
      const int64_t column = left + int64_t{tap % x.taps} * x.dilation;
      THIMBLE_REQUIRE(row >= 0 && row < y.input && column >= 0 && column < x.input, "a tap is outside the output");
      output[((first_row + row) * x.input + column) * shape[3] + c] = *values;
    }
  }
  return {};
}

}  // namespace thimble
