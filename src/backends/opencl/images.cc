// Plans Pool and Resize.
#include "backends/opencl/lines.h"
#include "opencl_texts.h"
#include "ops/pool.h"
#include "ops/resize.h"

namespace thimble::opencl {
namespace {

constexpr Source kPool = {"pool", {text::pool}};
constexpr Source kResize = {"resize", {text::resize}};

Call call_on_pixels(const Recorder& recorder, const Source& source, const Shape& output) {
  const int lanes = recorder.tiles().lanes;
  return {source, lanes, {ceil_div<int64_t>(output[3], lanes), output.product(0, 3), 1}};
}

bool covers_all(const Sweep& sweep) {
  return sweep.output == 1 && sweep.taps == sweep.input && sweep.dilation == 1 && sweep.pad_before == 0;
}

}  // namespace

bool accepts_pool(const Node& node) { return node.op == Op::kPool && keeps_its_numbers(node); }

Status plan_pool(Recorder& recorder, const Fused& fused) {
  const Node& node = *fused.first;
  const auto attrs = node.attrs<PoolAttrs>();
  const bool is_average = attrs.function == PoolFn::kAverage;
  const Shape& shape = node.input(0).shape;
  Sweep y;
  Sweep x;
  THIMBLE_TRY(settle_pool(node, y, x));
  const Operand input = recorder.read(node.input(0));
  if (covers_all(y) && covers_all(x)) {
    launch_reduce(recorder, node, input, lines_along(shape[0], shape.product(1, 3), shape[3]),
                  is_average ? ReduceFn::kMean : ReduceFn::kMax, attrs.clamp);
    return {};
  }
  const Operand output = recorder.write(node.output(), input.is_halves());
  const Format bounds = bounded(output.format, attrs.clamp);
  const int padded = attrs.count_padding != 0 ? 1 : 0;
  const PoolArgs args = {.y = axis_of(y),
                         .x = axis_of(x),
                         .images = static_cast<int>(shape[0]),
                         .channels = static_cast<int>(shape[3]),
                         .is_average = is_average,
                         .y_end = y.input + padded * y.pad_after,
                         .x_end = x.input + padded * x.pad_after,
                         .y_start = -padded * y.pad_before,
                         .x_start = -padded * x.pad_before,
                         .input_scale = input.format.scale,
                         .output_scale = output.format.scale,
                         .input = input.format,
                         .output = is_average ? in_steps(bounds) : bounds};
  recorder.launch(call_on_pixels(recorder, kPool, node.output().shape), {output, input}, args);
  return {};
}

bool accepts_resize(const Node& node) {
  return node.op == Op::kResize && keeps_its_numbers(node) && node.attrs<ResizeAttrs>().mode <= ResizeMode::kBilinear;
}

Status plan_resize(Recorder& recorder, const Fused& fused) {
  const Node& node = *fused.first;
  const auto attrs = node.attrs<ResizeAttrs>();
  const auto in = [&](int axis) { return static_cast<int>(node.input(0).shape[axis]); };
  const auto out = [&](int axis) { return static_cast<int>(node.output().shape[axis]); };
  std::span<Sample> samples;
  THIMBLE_TRY(recorder.planner().memory().make(samples, uint64_t{0} + out(1) + out(2)));
  Sample* next = samples.data();
  for (const int axis : {1, 2}) {
    for (int index = 0; index < out(axis); ++index) {
      const ResizeSample sample =
          resize_sample(attrs, axis == 1 ? attrs.step_y : attrs.step_x, in(axis), out(axis), index);
      *next++ = {sample.first, sample.second, sample.weight};
    }
  }
  const Operand x = recorder.read(node.input(0));
  const Operand table = recorder.upload(std::as_writable_bytes(samples));
  const Operand y = recorder.write(node.output(), x.is_halves());
  const ResizeArgs args = {in(0),
                           in(1),
                           in(2),
                           out(1),
                           out(2),
                           in(3),
                           x.format.scale / y.format.scale,
                           in_steps(x.format),
                           in_steps(y.format)};
  recorder.launch(call_on_pixels(recorder, kResize, node.output().shape), {y, x, table}, args);
  return {};
}

}  // namespace thimble::opencl
