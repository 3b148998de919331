// Pad.
#include "ops/checks.h"
#include "ops/movement.h"
#include "ops/strided_copy.h"

namespace thimble {
namespace {

int64_t amount(const Node& node, int axis, int side) { return load_int(node.input(1), 2 * axis + side); }

// What is left of an axis after any cropping.
int64_t kept_size(const Node& node, int axis) {
  return node.input(0).shape[axis] + std::min<int64_t>(amount(node, axis, 0), 0) +
         std::min<int64_t>(amount(node, axis, 1), 0);
}

// The place in [0, size) that one outside it repeats.
int64_t repeated_place(PadMode mode, int64_t place, int64_t size) {
  if (mode == PadMode::kEdge || size == 1) return std::clamp<int64_t>(place, 0, size - 1);
  const int64_t period = mode == PadMode::kWrap ? size : 2 * size - (mode == PadMode::kReflect ? 2 : 0);
  const int64_t phase = (place % period + period) % period;
  return phase < size ? phase : period - phase - (mode == PadMode::kReflect ? 0 : 1);
}

// Fills places [first, last) along an axis, counted from the start of a finished block.
void fill_border(const Node& node, const StridedView& start, Shape block, int axis, int64_t first, int64_t last,
                 BlockCopier copy) {
  const PadMode mode = node.attrs<PadAttrs>().mode;
  const Tensor& output = node.output();
  if (first == last) return;
  if (mode == PadMode::kConstant) {
    uint64_t zero[2] = {};  // holds the largest element
    Tensor value;
    value.type = output.type;
    value.data = zero;
    if (output.is_quantized()) store_int(value, 0, output.quantization.zero_point());
    if (const Tensor* given = node.optional_input(2)) value.data = given->data;
    block[axis] = last - first;
    copy(StridedView(start).skip(axis, first), {value.data, broadcast_strides({}, block)}, block, output.type);
    return;
  }
  const int64_t size = std::exchange(block[axis], 1);
  for (int64_t place = first; place < last; ++place) {
    copy(StridedView(start).skip(axis, place), StridedView(start).skip(axis, repeated_place(mode, place, size)), block,
         output.type);
  }
}

}  // namespace

Status infer_pad(const Node& node) {
  const Tensor& x = node.input(0);
  const PadMode mode = node.attrs<PadAttrs>().mode;
  THIMBLE_TRY(require_known(mode));
  THIMBLE_TRY(require_same_encoding(x, node.output()));
  THIMBLE_TRY(require_indices(node.input(1), "the amounts"));
  THIMBLE_REQUIRE(node.input(1).elements() == int64_t{2} * x.rank(), "amounts of shape {} do not fit shape {}",
                  node.input(1).shape, x.shape);
  if (const Tensor* value = node.optional_input(2)) {
    THIMBLE_TRY(require_same_encoding(x, *value));
    THIMBLE_REQUIRE(value->elements() == 1, "the value must be one element, but has shape {}", value->shape);
  }
  Shape shape = x.shape;
  for (int axis = 0; axis < x.rank(); ++axis) {
    const int64_t before = amount(node, axis, 0);
    const int64_t after = amount(node, axis, 1);
    const bool in_range = std::min(before, after) >= -kMaxElements && std::max(before, after) <= kMaxElements;
    const bool repeats = mode != PadMode::kConstant && std::max(before, after) > 0;
    THIMBLE_REQUIRE(in_range && (repeats ? kept_size(node, axis) > 0 : shape[axis] + before + after >= 0),
                    "axis {} of shape {} cannot be padded by {} and {}", axis, x.shape, before, after);
    shape[axis] += before + after;
  }
  node.output().shape = shape;
  return {};
}

// Copies the middle, and then grows it one axis at a time.
Status copy_pad(const Node& node, BlockCopier copy) {
  const Tensor& output = node.output();
  StridedView from(node.input(0));
  StridedView to(output);
  Shape block = output.shape;
  for (int axis = 0; axis < output.rank(); ++axis) {
    block[axis] = kept_size(node, axis);
    if (block[axis] < 0) {
      // The cropping takes all of x, and some of the padding at the other end.
      fill_border(node, StridedView(output), output.shape, axis, 0, output.shape[axis], copy);
      return {};
    }
    from.skip(axis, std::max<int64_t>(-amount(node, axis, 0), 0));
    to.skip(axis, std::max<int64_t>(amount(node, axis, 0), 0));
  }
  copy(to, from, block, output.type);
  for (int axis = output.rank() - 1; axis >= 0; --axis) {
    const int64_t before = std::max<int64_t>(amount(node, axis, 0), 0);
    fill_border(node, to, block, axis, -before, 0, copy);
    fill_border(node, to, block, axis, block[axis], output.shape[axis] - before, copy);
    to.skip(axis, -before);
    block[axis] = output.shape[axis];
  }
  return {};
}

Status evaluate_pad(const Node& node, Workspace& /*workspace*/) { return copy_pad(node, kPlainCopier); }

}  // namespace thimble
