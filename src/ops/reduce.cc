#include "ops/reduce.h"

#include "ops/accumulator.h"
#include "ops/broadcast.h"
#include "ops/checks.h"
#include "ops/lanes.h"

namespace thimble {

Status reduced_axes(const Node& node, uint32_t& axes) {
  const int rank = node.input(0).rank();
  axes = (1U << rank) - 1;
  const Tensor* listed = node.optional_input(1);
  return listed != nullptr ? read_axes(*listed, rank, axes) : Status();
}

Status infer_reduce(const Node& node) {
  const auto attrs = node.attrs<ReduceAttrs>();
  THIMBLE_TRY(require_known(attrs.function));
  THIMBLE_TRY(require_real(node));
  uint32_t axes = 0;
  THIMBLE_TRY(reduced_axes(node, axes));
  Shape shape;
  for (int axis = 0; axis < node.input(0).rank(); ++axis) {
    if (((axes >> axis) & 1) == 0) {
      shape.push_back(node.input(0).shape[axis]);
    } else if (attrs.keep_dims != 0) {
      shape.push_back(1);
    }
  }
  node.output().shape = shape;
  return {};
}

Status evaluate_reduce(const Node& node, Workspace& /*workspace*/) {
  const Tensor& x = node.input(0);
  uint32_t axes = 0;
  THIMBLE_TRY(reduced_axes(node, axes));
  Shape kept = x.shape;
  Shape reduced = x.shape;
  for (int axis = 0; axis < x.rank(); ++axis) (((axes >> axis) & 1) != 0 ? kept : reduced)[axis] = 1;
  Cursor outer(kept, dense_strides(x.shape));
  Cursor inner(reduced, dense_strides(x.shape));
  Accumulator accumulator(node.attrs<ReduceAttrs>().function, x, node.output());
  const int64_t count = reduced.elements();
  for (int64_t i = 0, outputs = kept.elements(); i < outputs; ++i) {
    const int64_t start = outer.next();
    accumulator.reset();
    for (int64_t j = 0; j < count; ++j) accumulator.add(start + inner.next());
    accumulator.store(i, count);
  }
  return {};
}

Status infer_softmax(const Node& node) {
  THIMBLE_TRY(require_real(node));
  node.output().shape = node.input(0).shape;
  int axis = 0;
  return resolve_axis(node.attrs<SoftmaxAttrs>().axis, node.input(0).rank(), axis);
}

Status evaluate_softmax(const Node& node, Workspace& /*workspace*/) {
  const auto attrs = node.attrs<SoftmaxAttrs>();
  Lanes lanes;
  THIMBLE_TRY(lanes.settle(node.input(0).shape, attrs.axis));
  for (int64_t lane = 0; lane < lanes.count; ++lane) {
    const int64_t start = lanes.start(lane);
    const auto logit = [&](int64_t i) {
      const Tensor& x = node.input(0);
      const int64_t at = start + i * lanes.stride;
      // Unrounded, so that a power depends only on the distance between two stored values.
      if (x.is_quantized_8bit())
        return double{attrs.beta} * x.quantization.scale() * static_cast<double>(load_int(x, at));
      return attrs.beta * load_real(x, at);
    };
    double highest = -INFINITY;
    for (int64_t i = 0; i < lanes.length; ++i) highest = std::max(highest, logit(i));
    // The sum less 1, so that its logarithm keeps terms too small to change the sum.
    double rest = 0;
    double ties = -1;
    for (int64_t i = 0; i < lanes.length; ++i) (logit(i) == highest ? ties : rest) += std::exp(logit(i) - highest);
    rest += ties;
    for (int64_t i = 0; i < lanes.length; ++i) {
      const double shifted = logit(i) - highest;
      store_real(node.output(), start + i * lanes.stride,
                 attrs.logarithm != 0 ? shifted - std::log1p(rest) : std::exp(shifted) / (rest + 1));
    }
  }
  return {};
}

Status infer_scan(const Node& node) {
  THIMBLE_TRY(require_known(node.attrs<ScanAttrs>().function));
  THIMBLE_TRY(require_real(node));
  node.output().shape = node.input(0).shape;
  int axis = 0;
  return read_axis(node.input(1), node.input(0).rank(), axis);
}

Status evaluate_scan(const Node& node, Workspace& /*workspace*/) {
  const auto attrs = node.attrs<ScanAttrs>();
  Lanes lanes;
  THIMBLE_TRY(lanes.settle(node.input(0).shape, node.input(1)));
  Accumulator accumulator(attrs.function, node.input(0), node.output());
  for (int64_t lane = 0; lane < lanes.count; ++lane) {
    const int64_t start = lanes.start(lane);
    accumulator.reset();
    for (int64_t i = 0; i < lanes.length; ++i) {
      const int64_t at = start + (attrs.reverse != 0 ? lanes.length - 1 - i : i) * lanes.stride;
      if (attrs.exclusive != 0) accumulator.store(at, i);
      accumulator.add(at);
      if (attrs.exclusive == 0) accumulator.store(at, i + 1);
    }
  }
  return {};
}

}  // namespace thimble
