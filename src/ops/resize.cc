#include "ops/resize.h"

#include "base/function_ref.h"
#include "ops/checks.h"

namespace thimble {
namespace {

// These are float32, as in the frameworks, since the last bit can decide which input is nearest.
float grid_step(ResizeGrid grid, float step, int in_size, int out_size) {
  if (grid == ResizeGrid::kAlignCorners && out_size > 1) {
    return static_cast<float>(in_size - 1) / static_cast<float>(out_size - 1);
  }
  return step != 0 ? step : static_cast<float>(in_size) / static_cast<float>(out_size);
}

float grid_position(const ResizeAttrs& attrs, float step, int in_size, int out_size, int index) {
  const auto in = static_cast<float>(in_size);
  const auto out = static_cast<float>(out_size);
  const bool is_aligned = attrs.grid == ResizeGrid::kAlignCorners;
  if (out_size == 1 && (is_aligned || attrs.grid == ResizeGrid::kHalfPixelOrFirst)) return 0;
  const float half = is_aligned || attrs.grid == ResizeGrid::kAsymmetric ? 0.0F : 0.5F;
  const float place = static_cast<float>(index) + half;
  if (attrs.divides == 0) return place * grid_step(attrs.grid, step, in_size, out_size) - half;
  return is_aligned ? place * (in - 1) / (out - 1) : place / (step != 0 ? step : out / in) - half;
}

double round_nearest(NearestRounding rounding, double position) {
  if (rounding == NearestRounding::kFloor) return std::floor(position);
  if (rounding == NearestRounding::kHalfUp) return std::floor(position + 0.5);
  return std::ceil(rounding == NearestRounding::kHalfDown ? position - 0.5 : position);
}

ResizeSample sample_at(double position, ResizeMode mode, NearestRounding rounding) {
  if (mode == ResizeMode::kNearest) {
    const auto nearest = static_cast<int>(round_nearest(rounding, position));
    return {nearest, nearest, 0};
  }
  const auto first = static_cast<int>(position);
  return {first, static_cast<int>(std::ceil(position)), static_cast<float>(position - first)};
}

// Calls `visit` with each place on an axis that a bicubic or area output draws on, and its weight before normalizing.
void for_each_tap(const Node& node, int axis, int64_t index, FunctionRef<void(int64_t, double)> visit) {
  const auto attrs = node.attrs<ResizeAttrs>();
  const auto size = static_cast<int>(node.input(0).shape[axis]);
  const auto outputs = static_cast<int>(node.output().shape[axis]);
  const float given = axis == 1 ? attrs.step_y : attrs.step_x;
  const auto edge = [&](int64_t place) { return std::clamp<int64_t>(place, 0, size - 1); };
  if (attrs.mode == ResizeMode::kArea) {
    const float step = grid_step(attrs.grid, given, size, outputs);
    const double start = std::min<double>(static_cast<float>(index) * step, size);
    const double end = std::min<double>(static_cast<float>(index + 1) * step, start + size);
    for (auto place = static_cast<int64_t>(start); static_cast<double>(place) < end; ++place) {
      visit(edge(place), std::min(end, static_cast<double>(place + 1)) - std::max(start, static_cast<double>(place)));
    }
    if (end <= start) visit(edge(static_cast<int64_t>(start)), 1);
    return;
  }
  double position = std::clamp<double>(grid_position(attrs, given, size, outputs, static_cast<int>(index)), -1, size);
  const auto base = static_cast<int64_t>(std::floor(position));
  if (attrs.position_steps > 0) position = std::nearbyint(position * attrs.position_steps) / attrs.position_steps;
  const double a = attrs.cubic_coefficient;
  for (int64_t place = base - 1; place <= base + 2; ++place) {
    if (attrs.skip_outside != 0 && place != edge(place)) continue;
    const double d = std::fabs(position - static_cast<double>(place));
    visit(edge(place), d <= 1 ? ((a + 2) * d - (a + 3)) * d * d + 1 : (((d - 5) * d + 8) * d - 4) * a);
  }
}

Status filter_images(const Node& node, Workspace& workspace) {
  const Shape& in = node.input(0).shape;
  const Shape& out = node.output().shape;
  std::span<double> sums;
  THIMBLE_TRY(workspace.scratch.make(sums, static_cast<uint64_t>(in[3])));
  for (int64_t pixel = 0, at = 0; pixel < out.product(0, 3); ++pixel) {
    double total = 0;
    uint64_t taps = 0;
    for_each_tap(node, 1, pixel / out[2] % out[1], [&](int64_t row, double row_weight) {
      for_each_tap(node, 2, pixel % out[2], [&](int64_t column, double column_weight) {
        int64_t source = ((pixel / out[2] / out[1] * in[1] + row) * in[2] + column) * in[3];
        ++taps;
        total += row_weight * column_weight;
        for (double& sum : sums) sum += row_weight * column_weight * load_real(node.input(0), source++);
      });
    });
    THIMBLE_TRY(workspace.spend(taps * sums.size()));
    for (double& sum : sums) store_real(node.output(), at++, std::exchange(sum, 0) / total);
  }
  return {};
}

Status read_size(const Node& node, const Tensor& given, Shape& size) {
  THIMBLE_TRY(require_real(node));
  THIMBLE_TRY(require_rank(node.input(0), 4, "the input"));
  THIMBLE_TRY(read_ints(given, "the size", size));
  const Shape& x = node.input(0).shape;
  THIMBLE_REQUIRE(size.rank() == 2 && size.is_valid() && (x.product(1, 3) > 0 || size.elements() == 0),
                  "shape {} cannot be resized to {}", x, size);
  return {};
}

// One output pixel, whose channels start at `at`, from the image that starts at `image`.
void resize_pixel(const Node& node, int64_t image, const ResizeSample& y, const ResizeSample& x, int64_t at) {
  const Tensor& input = node.input(0);
  const Tensor& output = node.output();
  const int64_t channels = input.shape[3];
  const auto find = [&](int row, int column) { return image + (row * input.shape[2] + column) * channels; };
  if (y.first == y.second && x.first == x.second && input.same_encoding(output)) {
    copy_elements(output, at, input, find(y.first, x.first), channels);
    return;
  }
  for (int64_t channel = 0; channel < channels; ++channel) {
    if (input.is_quantized_8bit() && output.is_quantized_8bit()) {
      const float value = blend_corners(y, x, [&](int row, int column) {
        return static_cast<float>(load_int(input, find(row, column) + channel) - input.quantization.zero_point());
      });
      const float multiplier = input.quantization.scale() / output.quantization.scale();
      store_int(output, at + channel, Requantizer(output, {})(value * multiplier));
    } else {
      const auto load = [&](int row, int column) { return load_real(input, find(row, column) + channel); };
      store_real(output, at + channel, blend_corners(y, x, load));
    }
  }
}

}  // namespace

ResizeSample resize_sample(const ResizeAttrs& attrs, float step, int in_size, int out_size, int index) {
  const float unbounded = grid_position(attrs, step, in_size, out_size, index);
  return sample_at(std::clamp<double>(unbounded, 0, in_size - 1), attrs.mode, attrs.rounding);
}

Status infer_resize(const Node& node) {
  const auto attrs = node.attrs<ResizeAttrs>();
  THIMBLE_TRY(require_known(attrs.mode));
  THIMBLE_TRY(require_known(attrs.grid));
  THIMBLE_TRY(require_known(attrs.rounding));
  for (const float step : {attrs.step_y, attrs.step_x}) {
    THIMBLE_REQUIRE(step >= 0 && step <= static_cast<float>(kMaxElements), "a step is out of range");
  }
  const Shape& x = node.input(0).shape;
  Shape size;
  THIMBLE_TRY(read_size(node, node.input(1), size));
  node.output().shape = {x[0], size[0], size[1], x[3]};
  return {};
}

Status evaluate_resize(const Node& node, Workspace& workspace) {
  const auto attrs = node.attrs<ResizeAttrs>();
  if (attrs.mode > ResizeMode::kBilinear) return filter_images(node, workspace);
  const Shape& in = node.input(0).shape;
  const Shape& out = node.output().shape;
  const auto sample = [&](int axis, float step, int64_t index) {
    return resize_sample(attrs, step, static_cast<int>(in[axis]), static_cast<int>(out[axis]), static_cast<int>(index));
  };
  for (int64_t row = 0; row < out[0] * out[1]; ++row) {
    const ResizeSample y = sample(1, attrs.step_y, row % out[1]);
    for (int64_t column = 0; column < out[2]; ++column) {
      resize_pixel(node, row / out[1] * in.product(1, 4), y, sample(2, attrs.step_x, column),
                   (row * out[2] + column) * out[3]);
    }
  }
  return {};
}

ResizeSample crop_sample(const Node& node, int64_t box, int axis, int64_t index) {
  const auto start = static_cast<float>(load_real(node.input(1), 4 * box + axis - 1));
  const auto end = static_cast<float>(load_real(node.input(1), 4 * box + axis + 1));
  const int64_t last = node.input(0).shape[axis] - 1;
  const auto scale = static_cast<float>(last);
  const auto gaps = static_cast<float>(node.output().shape[axis] - 1);
  const double position = gaps > 0 ? start * scale + static_cast<float>(index) * ((end - start) * scale / gaps)
                                   : 0.5F * (start + end) * scale;
  if (!(position >= 0 && position <= static_cast<double>(last))) return {-1, -1, 0};
  return sample_at(position, node.attrs<CropAndResizeAttrs>().mode, NearestRounding::kHalfUp);
}

Status infer_crop_and_resize(const Node& node) {
  const ResizeMode mode = node.attrs<CropAndResizeAttrs>().mode;
  THIMBLE_REQUIRE(mode == ResizeMode::kNearest || mode == ResizeMode::kBilinear, "the mode is not nearest or bilinear");
  Shape size;
  THIMBLE_TRY(read_size(node, node.input(3), size));
  THIMBLE_TRY(require_indices(node.input(2), "the image indices"));
  const int64_t boxes = node.input(2).elements();
  THIMBLE_REQUIRE(node.input(1).elements() == 4 * boxes, "boxes of shape {} do not fit {} image indices",
                  node.input(1).shape, boxes);
  node.output().shape = {boxes, size[0], size[1], node.input(0).shape[3]};
  return {};
}

Status evaluate_crop_and_resize(const Node& node, Workspace& /*workspace*/) {
  const Shape& in = node.input(0).shape;
  const Shape& out = node.output().shape;
  const float outside = node.attrs<CropAndResizeAttrs>().outside;
  for (int64_t row = 0, at = 0; row < out[0] * out[1]; ++row) {
    int64_t image = 0;
    THIMBLE_TRY(read_index(node.input(2), row / out[1], in[0], image));
    const ResizeSample y = crop_sample(node, row / out[1], 1, row % out[1]);
    for (int64_t column = 0; column < out[2]; ++column, at += out[3]) {
      const ResizeSample x = crop_sample(node, row / out[1], 2, column);
      if (y.first >= 0 && x.first >= 0) {
        resize_pixel(node, image * in.product(1, 4), y, x, at);
      } else {
        for (int64_t channel = 0; channel < out[3]; ++channel) store_real(node.output(), at + channel, outside);
      }
    }
  }
  return {};
}

}  // namespace thimble
