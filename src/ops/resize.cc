#include "ops/resize.h"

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

float grid_position(ResizeGrid grid, float step, int index) {
  const float half = grid == ResizeGrid::kHalfPixel ? 0.5F : 0.0F;
  const float scaled = (static_cast<float>(index) + half) * step;
  return scaled - half;
}

double round_nearest(NearestRounding rounding, double position) {
  if (rounding == NearestRounding::kFloor) return std::floor(position);
  if (rounding == NearestRounding::kHalfUp) return std::floor(position + 0.5);
  return std::ceil(rounding == NearestRounding::kHalfDown ? position - 0.5 : position);
}

template <class T>
T blend(T first, T second, float weight) {
  const T change = (second - first) * weight;
  return first + change;
}

// `load` takes a row and a column.
template <class Load>
auto blend_corners(const ResizeSample& y, const ResizeSample& x, const Load& load) {
  return blend(blend(load(y.first, x.first), load(y.first, x.second), x.weight),
               blend(load(y.second, x.first), load(y.second, x.second), x.weight), y.weight);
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
  const float unbounded = grid_position(attrs.grid, grid_step(attrs.grid, step, in_size, out_size), index);
  const double position = std::clamp<double>(unbounded, 0, in_size - 1);
  if (attrs.mode == ResizeMode::kNearest) {
    const auto nearest = static_cast<int>(round_nearest(attrs.rounding, position));
    return {nearest, nearest, 0};
  }
  const auto first = static_cast<int>(position);
  return {first, static_cast<int>(std::ceil(position)), static_cast<float>(position - first)};
}

Status infer_resize(const Node& node) {
  const auto attrs = node.attrs<ResizeAttrs>();
  THIMBLE_TRY(require_known(attrs.mode));
  THIMBLE_TRY(require_known(attrs.grid));
  THIMBLE_TRY(require_known(attrs.rounding));
  for (const float step : {attrs.step_y, attrs.step_x}) {
    THIMBLE_REQUIRE(step >= 0 && step <= static_cast<float>(kMaxElements), "a step is out of range");
  }
  THIMBLE_TRY(require_real(node));
  THIMBLE_TRY(require_rank(node.input(0), 4, "the input"));
  const Shape& x = node.input(0).shape;
  Shape size;
  THIMBLE_TRY(read_ints(node.input(1), "the size", size));
  THIMBLE_REQUIRE(size.rank() == 2 && size.is_valid() && (x.product(1, 3) > 0 || size.elements() == 0),
                  "shape {} cannot be resized to {}", x, size);
  node.output().shape = {x[0], size[0], size[1], x[3]};
  return {};
}

Status evaluate_resize(const Node& node, Workspace& /*workspace*/) {
  const auto attrs = node.attrs<ResizeAttrs>();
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

}  // namespace thimble
