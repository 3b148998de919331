// Plans Reduce, ArgReduce, Softmax and Normalize.
#include "backends/opencl/lines.h"

#include "backends/opencl/movement.h"
#include "opencl_texts.h"
#include "ops/broadcast.h"
#include "ops/lanes.h"
#include "ops/normalize.h"
#include "ops/pool.h"
#include "ops/search.h"

namespace thimble::opencl {
namespace {

constexpr Source kReduce = {"reduce", {text::lines, text::reduce}};
constexpr Source kArgReduce = {"arg_reduce", {text::arg_reduce}};
constexpr Source kSoftmax = {"softmax", {text::lines, text::softmax}};
constexpr Source kNorm = {"norm", {text::lines, text::norm}};

Lines make_lines(int64_t blocks, int64_t rows, int64_t columns, int64_t width) {
  return {static_cast<int>(blocks), static_cast<int>(rows), static_cast<int>(columns), static_cast<int>(width), {}, {}};
}

Call call_on(const Recorder& recorder, const Source& source, const Lines& lines) {
  const Tiles& tiles = recorder.tiles();
  const int per_block = ceil_div(lines.columns, lines.width == 1 ? tiles.lanes : std::max(lines.width, 1));
  const int shares = lines.rows > 1 ? lines.rows : ceil_div(lines.width, tiles.lanes);
  const int team = 2 * int64_t{shares} >= tiles.team ? tiles.team : 1;
  return {source, tiles.lanes, {int64_t{per_block} * team, lines.blocks, 1}, "", team};
}

// Brings the reduced axes together, if they are not.
Lines gather_lines(Recorder& recorder, const Shape& shape, uint32_t axes, Operand& x) {
  int first = shape.rank();
  int end = first;
  int64_t length = 1;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    if (((axes >> axis) & 1) == 0 || shape[axis] == 1) continue;
    if (first == shape.rank()) end = axis + 1;
    first = axis;
    length *= shape[axis];
  }
  if (length == shape.product(first, end)) {
    return lines_along(shape.product(0, first), length, shape.product(end, shape.rank()));
  }
  Shape moved;
  Shape strides;
  for (const uint32_t is_reduced : {0, 1}) {
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (((axes >> axis) & 1) != is_reduced) continue;
      moved.push_back(shape[axis]);
      strides.push_back(dense_strides(shape)[axis]);
    }
  }
  x = rearranged(recorder, x, moved, strides);
  return lines_along(shape.elements() / length, length, 1);
}

}  // namespace

Lines lines_along(int64_t outer, int64_t length, int64_t inner) {
  return inner == 1 && length > 1 ? make_lines(outer, 1, length, length) : make_lines(outer, length, inner, 1);
}

bool keeps_its_numbers(const Node& node) {
  return is_real_valued(node.input(0)) && is_real_valued(node.output()) &&
         node.input(0).is_quantized() == node.output().is_quantized();
}

void launch_reduce(Recorder& recorder, const Node& node, const Operand& x, const Lines& lines, ReduceFn function,
                   const Clamp& clamp) {
  constexpr int kCombinations[] = {kSum, kSum, kProduct, kLeast, kGreatest};
  const Operand y = recorder.write(node.output());
  const int64_t length = int64_t{lines.rows} * lines.width;
  ReduceArgs args = {lines, kCombinations[static_cast<size_t>(function)], 0, 1, 1};
  args.lines.input = x.format;
  args.lines.output = bounded(y.format, clamp);
  if (function == ReduceFn::kMean && x.format.kind == kByte) {
    args.is_exact = 1;
    args.multiplier = average_multiplier(node.input(0), node.output(), std::max<int64_t>(length, 1));
    args.lines.input = in_steps(args.lines.input);
    args.lines.output = in_steps(args.lines.output);
  } else if (function == ReduceFn::kMean) {
    args.divisor = static_cast<float>(length);
  }
  recorder.launch(call_on(recorder, kReduce, lines), {y, x}, args);
}

bool accepts_reduce(const Node& node) { return node.op == Op::kReduce && keeps_its_numbers(node); }

Status plan_reduce(Recorder& recorder, const Fused& fused) {
  const Node& node = *fused.first;
  uint32_t axes = 0;
  THIMBLE_TRY(reduced_axes(node, axes));
  Operand x = recorder.read(node.input(0));
  const Lines lines = node.input(0).elements() == 0 ? lines_along(1, 0, node.output().elements())
                                                    : gather_lines(recorder, node.input(0).shape, axes, x);
  launch_reduce(recorder, node, x, lines, node.attrs<ReduceAttrs>().function, {});
  return {};
}

bool accepts_arg_reduce(const Node& node) {
  return node.op == Op::kArgReduce && is_real_valued(node.input(0)) && is_index(node.output());
}

Status plan_arg_reduce(Recorder& recorder, const Fused& fused) {
  const Node& node = *fused.first;
  const auto attrs = node.attrs<ArgReduceAttrs>();
  Lanes lanes;
  THIMBLE_TRY(lanes.settle(node.input(0).shape, node.input(1)));
  const Operand x = recorder.read(node.input(0));
  const Operand y = recorder.write(node.output());
  ArgReduceArgs args = {make_lines(lanes.count / lanes.stride, lanes.length, lanes.stride, 1),
                        attrs.least != 0 ? -1.0F : 1.0F, attrs.last};
  args.lines.input = x.format;
  args.lines.output = y.format;
  recorder.launch({kArgReduce, 4, {args.lines.columns, args.lines.blocks, 1}}, {y, x}, args);
  return {};
}

void launch_softmax(Recorder& recorder, const Operand& y, const Operand& x, const Operand& mask, SoftmaxArgs args) {
  args.lines.input = in_steps(x.format);
  args.lines.output = y.format;
  args.beta *= x.format.scale;
  recorder.launch(call_on(recorder, kSoftmax, args.lines), {y, x, mask}, args);
}

bool accepts_softmax(const Node& node) {
  return node.op == Op::kSoftmax && is_real_valued(node.input(0)) && is_real_valued(node.output()) &&
         node.attrs<SoftmaxAttrs>().beta > 0;
}

Status plan_softmax(Recorder& recorder, const Fused& fused) {
  const Node& node = *fused.first;
  const auto attrs = node.attrs<SoftmaxAttrs>();
  Lanes lanes;
  THIMBLE_TRY(lanes.settle(node.input(0).shape, attrs.axis));
  SoftmaxArgs args = {};
  args.lines = lines_along(lanes.count / lanes.stride, lanes.length, lanes.stride);
  args.beta = attrs.beta;
  args.logarithm = attrs.logarithm;
  const Operand x = recorder.read(node.input(0));
  launch_softmax(recorder, recorder.write(node.output()), x, {}, args);
  return {};
}

bool accepts_norm(const Node& node) {
  const auto is_fit = [&](size_t index) {
    return node.optional_input(index) == nullptr || is_float32(node.input(index));
  };
  return node.op == Op::kNormalize && is_real_valued(node.input(0)) && is_real_valued(node.output()) && is_fit(1) &&
         is_fit(2);
}

Status plan_norm(Recorder& recorder, const Fused& fused) {
  const Node& node = *fused.first;
  const auto attrs = node.attrs<NormalizeAttrs>();
  NormalizeGeometry geometry;
  THIMBLE_TRY(settle_normalize(node, geometry));
  const Tensor* scale = node.optional_input(1);
  const Tensor* bias = node.optional_input(2);
  const Operand x = recorder.read(node.input(0));
  const Operand scales = scale != nullptr ? recorder.read_wide(*scale) : Operand();
  const Operand biases = bias != nullptr ? recorder.read_wide(*bias) : Operand();
  const Operand y = recorder.write(node.output(), x.is_halves());
  NormalizeArgs args = {
      make_lines(geometry.samples, geometry.pixels, node.input(0).shape.back(), geometry.group_channels), attrs.epsilon,
      attrs.centered, scale != nullptr, bias != nullptr};
  args.lines.input = x.format;
  args.lines.output = bounded(y.format, attrs.clamp);
  recorder.launch(call_on(recorder, kNorm, args.lines), {y, x, scales, biases}, args);
  return {};
}

}  // namespace thimble::opencl
