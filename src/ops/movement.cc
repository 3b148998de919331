// Transpose, Broadcast, Slice, Split and Concat.
#include "ops/movement.h"

#include "ops/checks.h"
#include "ops/strided_copy.h"

namespace thimble {
namespace {

// A block of input 0 that makes up the whole output.
struct Selection {
  explicit Selection(const Tensor& input) : view(input), shape(input.shape) {}

  StridedView view;
  Shape shape;
};

using Selector = Status (*)(const Node& node, Selection& selection);

Status infer_selection(const Node& node, Selector select) {
  Selection selection(node.input(0));
  THIMBLE_TRY(select(node, selection));
  node.output().shape = selection.shape;
  return {};
}

Status copy_selection(const Node& node, Selector select, BlockCopier copy) {
  Selection selection(node.input(0));
  THIMBLE_TRY(select(node, selection));
  copy(StridedView(node.output()), selection.view, selection.shape, node.output().type);
  return {};
}

Status select_transposed(const Node& node, Selection& selection) {
  const Tensor& x = node.input(0);
  Shape order;
  for (int axis = x.rank() - 1; axis >= 0; --axis) order.push_back(axis);
  if (const Tensor* given = node.optional_input(1)) THIMBLE_TRY(read_ints(*given, "the permutation", order));
  const Shape strides = selection.view.strides;
  Tensor moved;
  moved.type = x.type;
  moved.quantization = x.quantization;
  uint32_t seen = 0;
  for (int axis = 0; axis < order.rank(); ++axis) {
    int source = 0;
    THIMBLE_TRY(resolve_axis(order[axis], x.rank(), source));
    seen |= 1U << source;
    selection.shape[axis] = x.shape[source];
    selection.view.strides[axis] = strides[source];
    if (source == x.quantization.axis) moved.quantization.axis = axis;
  }
  THIMBLE_REQUIRE(order.rank() == x.rank() && seen + 1 == 1U << x.rank(), "{} is not a permutation of {} axes", order,
                  x.rank());
  return require_same_encoding(moved, node.output());
}

Status select_broadcast(const Node& node, Selection& selection) {
  Shape asked;
  THIMBLE_TRY(read_ints(node.input(1), "the shape", asked));
  THIMBLE_TRY(broadcast_shapes(node.input(0).shape, asked, selection.shape));
  selection.view.strides = broadcast_strides(node.input(0).shape, selection.shape);
  return require_same_encoding(node.input(0), node.output());
}

Status select_slice(const Node& node, Selection& selection) {
  const Tensor& x = node.input(0);
  Shape lists[4];  // begin, end, steps and axes
  for (size_t list = 0; list < 4; ++list) {
    if (const Tensor* given = node.optional_input(list + 1)) {
      THIMBLE_TRY(read_ints(*given, "a slice's bounds", lists[list]));
    } else {
      for (int i = 0; i < lists[0].rank(); ++i) lists[list].push_back(list == 2 ? 1 : i);
    }
    THIMBLE_REQUIRE(lists[list].rank() == lists[0].rank(), "a slice's bounds {} and {} differ in length", lists[0],
                    lists[list]);
  }
  uint32_t seen = 0;
  for (int i = 0; i < lists[0].rank(); ++i) {
    int axis = 0;
    THIMBLE_TRY(resolve_axis(lists[3][i], x.rank(), axis));
    THIMBLE_REQUIRE(((seen >> axis) & 1) == 0, "an axis is listed twice");
    THIMBLE_REQUIRE(lists[2][i] != 0, "a slice's step is 0");
    seen |= 1U << axis;
    const SliceRange range(x.shape[axis], lists[0][i], lists[1][i], lists[2][i]);
    selection.shape[axis] = range.count;
    selection.view.skip(axis, range.first).strides[axis] *= range.step;
  }
  return require_same_encoding(x, node.output());
}

// Copies between a tensor and the parts that make it up along the node's axis.
Status copy_parts(const Node& node, const Tensor& whole, std::span<Tensor*> parts, bool joins, BlockCopier copy) {
  int axis = 0;
  THIMBLE_TRY(resolve_axis(node.attrs<AxisAttrs>().axis, whole.rank(), axis));
  StridedView place(whole);
  for (const Tensor* part : parts) {
    const StridedView own(*part);
    copy(joins ? place : own, joins ? own : place, part->shape, whole.type);
    place.skip(axis, part->shape[axis]);
  }
  return {};
}

}  // namespace

SliceRange::SliceRange(int64_t size, int64_t begin, int64_t end, int64_t given_step) {
  const int64_t stride = std::clamp(given_step, -kMaxElements, kMaxElements);
  const int64_t lowest = stride < 0 ? -1 : 0;
  const auto bound = [&](int64_t index) { return std::clamp(index < 0 ? index + size : index, lowest, size + lowest); };
  const int64_t distance = stride < 0 ? bound(begin) - bound(end) : bound(end) - bound(begin);
  if (distance <= 0) return;
  first = bound(begin);
  count = ceil_div(distance, stride < 0 ? -stride : stride);
  if (count > 1) step = stride;
}

Status infer_transpose(const Node& node) { return infer_selection(node, select_transposed); }
Status copy_transpose(const Node& node, BlockCopier copy) { return copy_selection(node, select_transposed, copy); }
Status evaluate_transpose(const Node& node, Workspace& /*workspace*/) { return copy_transpose(node, kPlainCopier); }

Status infer_broadcast(const Node& node) { return infer_selection(node, select_broadcast); }
Status copy_broadcast(const Node& node, BlockCopier copy) { return copy_selection(node, select_broadcast, copy); }
Status evaluate_broadcast(const Node& node, Workspace& /*workspace*/) { return copy_broadcast(node, kPlainCopier); }

Status infer_slice(const Node& node) { return infer_selection(node, select_slice); }
Status copy_slice(const Node& node, BlockCopier copy) { return copy_selection(node, select_slice, copy); }
Status evaluate_slice(const Node& node, Workspace& /*workspace*/) { return copy_slice(node, kPlainCopier); }

Status infer_split(const Node& node) {
  const Tensor& x = node.input(0);
  int axis = 0;
  THIMBLE_TRY(resolve_axis(node.attrs<AxisAttrs>().axis, x.rank(), axis));
  const auto parts = static_cast<int64_t>(node.outputs.size());
  const Tensor* sizes = node.optional_input(1);
  if (sizes != nullptr) {
    THIMBLE_TRY(require_indices(*sizes, "the sizes"));
    THIMBLE_REQUIRE(sizes->elements() == parts, "there are {} sizes for {} parts", sizes->elements(), parts);
  }
  int64_t left = x.shape[axis];
  Tensor* open_part = nullptr;
  for (int64_t i = 0; i < parts; ++i) {
    Tensor& part = node.output(static_cast<size_t>(i));
    THIMBLE_TRY(require_same_encoding(x, part));
    const int64_t size = sizes != nullptr ? load_int(*sizes, i) : x.shape[axis] / parts;
    part.shape = x.shape;
    part.shape[axis] = size;
    if (size == -1 && open_part == nullptr) {
      open_part = &part;
    } else {
      THIMBLE_REQUIRE(size >= 0 && size <= left, "a part of size {} does not fit axis {} of {}", size, axis, x.shape);
      left -= size;
    }
  }
  if (open_part != nullptr) open_part->shape[axis] = std::exchange(left, 0);
  THIMBLE_REQUIRE(left == 0, "the {} parts do not add up to axis {} of {}", parts, axis, x.shape);
  return {};
}

Status copy_split(const Node& node, BlockCopier copy) {
  return copy_parts(node, node.input(0), node.outputs, false, copy);
}
Status evaluate_split(const Node& node, Workspace& /*workspace*/) { return copy_split(node, kPlainCopier); }

Status infer_concat(const Node& node) {
  Shape shape = node.input(0).shape;
  int axis = 0;
  THIMBLE_TRY(resolve_axis(node.attrs<AxisAttrs>().axis, shape.rank(), axis));
  int64_t total = 0;
  for (const Tensor* part : node.inputs) {
    THIMBLE_TRY(require_same_encoding(*part, node.output()));
    shape[axis] = part->shape[axis];
    THIMBLE_REQUIRE(part->shape == shape, "shapes {} and {} cannot be joined on axis {}", node.input(0).shape,
                    part->shape, axis);
    total += shape[axis];
  }
  shape[axis] = total;
  node.output().shape = shape;
  return {};
}

Status copy_concat(const Node& node, BlockCopier copy) {
  return copy_parts(node, node.output(), node.inputs, true, copy);
}
Status evaluate_concat(const Node& node, Workspace& /*workspace*/) { return copy_concat(node, kPlainCopier); }

}  // namespace thimble
