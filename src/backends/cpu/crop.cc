// Plans CropAndResize in float. Its images have few channels, so the loops are plain.
#include "backends/cpu/support.h"
#include "ops/checks.h"
#include "ops/resize.h"

namespace thimble::cpu {
namespace {

// `columns` has the box's samples.
void crop_row(const Node& node, const float* image, const ResizeSample& y, std::span<const ResizeSample> columns,
              float* to) {
  const auto width = static_cast<size_t>(node.input(0).shape[2]);
  const auto channels = static_cast<size_t>(node.input(0).shape[3]);
  const float outside = node.attrs<CropAndResizeAttrs>().outside;
  for (const ResizeSample& x : columns) {
    const bool is_outside = y.first < 0 || x.first < 0;
    const bool is_on_pixel = y.first == y.second && x.first == x.second;
    for (const float* plane = image; plane != image + channels; ++plane) {
      const auto load = [&](int row, int column) { return plane[(row * width + column) * channels]; };
      *to++ = is_outside ? outside : is_on_pixel ? load(y.first, x.first) : blend_corners(y, x, load);
    }
  }
}

Status run_crop(const Step& step, Context& context) {
  const Node& node = *step.node;
  const Shape& in = node.input(0).shape;
  const Shape& out = node.output().shape;
  const std::span columns(reinterpret_cast<ResizeSample*>(context.thread_scratch(0)), static_cast<size_t>(out[2]));
  float* to = node.output().as<float>();
  for (int64_t box = 0; box < out[0]; ++box) {
    int64_t image = 0;
    THIMBLE_TRY(read_index(node.input(2), box, in[0], image));
    for (int column = 0; column < out[2]; ++column) columns[column] = crop_sample(node, box, 2, column);
    for (int row = 0; row < out[1]; ++row, to += out[2] * out[3]) {
      crop_row(node, node.input(0).as<float>() + image * in.product(1, 4), crop_sample(node, box, 1, row), columns, to);
    }
  }
  return {};
}

}  // namespace

bool accepts_crop_f32(const Node& node) { return node.op == Op::kCropAndResize && maps(node, Numbers::kFloat); }

Status plan_crop_f32(Planner& planner, const Node& node) {
  planner.need_scratch(sizeof(ResizeSample) * static_cast<uint64_t>(node.output().shape[2]));
  add_lone_step(planner, node, {"crop_f32", run_crop});
  return {};
}

}  // namespace thimble::cpu
