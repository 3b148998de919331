// Shape, and the operators that leave the bytes as they are.
#include <bit>

#include "ops/checks.h"
#include "ops/movement.h"

namespace thimble {
namespace {

// Empty dimensions may be left out of the count, so that a -1 beside a 0 still has one answer.
int64_t count_elements(const Shape& shape, bool skip_empty) {
  int64_t count = 1;
  for (const int64_t dim : shape) count *= skip_empty && dim == 0 ? 1 : dim;
  return count;
}

Status set_view(const Node& node, const Shape& shape) {
  node.output().shape = shape;
  return require_same_encoding(node.input(0), node.output());
}

}  // namespace

Status infer_shape(const Node& node) {
  node.output().shape = {node.input(0).rank()};
  return require_indices(node.output(), "the output");
}

Status evaluate_shape(const Node& node, Workspace& /*workspace*/) {
  for (int axis = 0; axis < node.input(0).rank(); ++axis) store_int(node.output(), axis, node.input(0).shape[axis]);
  return {};
}

Status evaluate_view(const Node& node, Workspace& /*workspace*/) {
  const Tensor& output = node.output();
  if (output.data != node.input(0).data) {
    copy_bytes(output.data, node.input(0).data, static_cast<size_t>(output.bytes()));
  }
  return {};
}

Status infer_reshape(const Node& node) {
  const Shape& from = node.input(0).shape;
  Shape asked;
  THIMBLE_TRY(read_ints(node.input(1), "the shape", asked));
  Shape shape = asked;
  int open_axis = -1;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] == 0 && axis < from.rank() && node.attrs<ReshapeAttrs>().zero_keeps_dim != 0) {
      shape[axis] = from[axis];
    } else if (shape[axis] == -1 && open_axis < 0) {
      open_axis = axis;
      shape[axis] = 1;
    }
  }
  if (shape.is_valid() && open_axis >= 0) {
    shape[open_axis] = count_elements(from, shape.elements() == 0) / count_elements(shape, true);
  }
  THIMBLE_REQUIRE(shape.is_valid() && shape.elements() == from.elements(), "shape {} cannot be reshaped to {}", from,
                  asked);
  return set_view(node, shape);
}

Status infer_squeeze(const Node& node) {
  const Shape& from = node.input(0).shape;
  const Tensor* listed = node.optional_input(1);
  uint32_t axes = 0;
  if (listed != nullptr) THIMBLE_TRY(read_axes(*listed, from.rank(), axes));
  Shape shape;
  for (int axis = 0; axis < from.rank(); ++axis) {
    const bool drops = listed != nullptr ? ((axes >> axis) & 1) != 0 : from[axis] == 1;
    THIMBLE_REQUIRE(!drops || from[axis] == 1, "axis {} of shape {} is not of size 1", axis, from);
    if (!drops) shape.push_back(from[axis]);
  }
  return set_view(node, shape);
}

Status infer_unsqueeze(const Node& node) {
  const Shape& from = node.input(0).shape;
  const int64_t added = node.input(1).elements();
  THIMBLE_REQUIRE(from.rank() + added <= kMaxRank, "shape {} with {} more axes is past the limit of {} dimensions",
                  from, added, kMaxRank);
  const int rank = from.rank() + static_cast<int>(added);
  uint32_t axes = 0;
  THIMBLE_TRY(read_axes(node.input(1), rank, axes));
  THIMBLE_REQUIRE(std::popcount(axes) == added, "an axis is listed twice");
  Shape shape;
  for (int axis = 0, next = 0; axis < rank; ++axis) shape.push_back(((axes >> axis) & 1) != 0 ? 1 : from[next++]);
  return set_view(node, shape);
}

Status infer_reinterpret(const Node& node) {
  const DType from = node.input(0).type;
  const DType to = node.output().type;
  THIMBLE_REQUIRE(element_size(from) == element_size(to) && (from == DType::kString) == (to == DType::kString),
                  "{} cannot be read as {}", from, to);
  node.output().shape = node.input(0).shape;
  return {};
}

Status infer_bitcast(const Node& node) {
  const Tensor& x = node.input(0);
  const DType to = node.output().type;
  const auto from_size = static_cast<int64_t>(element_size(x.type));
  const auto to_size = static_cast<int64_t>(element_size(to));
  const bool widens = to_size > from_size;
  THIMBLE_REQUIRE(x.type != DType::kString && to != DType::kString &&
                      (!widens || (x.rank() > 0 && x.shape.back() * from_size == to_size)),
                  "{} of shape {} cannot be read as {}", x.type, x.shape, to);
  Shape shape;
  append_dims(shape, x.shape, 0, x.rank() - (widens ? 1 : 0));
  if (to_size < from_size) shape.push_back(from_size / to_size);
  node.output().shape = shape;
  return {};
}

}  // namespace thimble
