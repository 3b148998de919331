#include "ops/indexing.h"

#include "ops/accumulator.h"
#include "ops/broadcast.h"
#include "ops/checks.h"
#include "ops/movement.h"

namespace thimble {
namespace {

// The slices of input 0 that the rows of input 1 pick.
class Slices {
 public:
  Slices(const Node& node, int batch_dims) : x_(node.input(0)), indices_(node.input(1)), batch_dims_(batch_dims) {}

  // Gives the shape of them all.
  Status check(Shape& picked) const {
    const Shape& indices = indices_.shape;
    THIMBLE_TRY(require_indices(indices_, "the indices"));
    THIMBLE_REQUIRE(batch_dims_ >= 0 && batch_dims_ < indices.rank() && batch_dims_ + indices.back() <= x_.rank() &&
                        std::equal(indices.begin(), indices.begin() + batch_dims_, x_.shape.begin()),
                    "indices of shape {} do not fit shape {}", indices, x_.shape);
    picked = {};
    append_dims(picked, indices, 0, indices.rank() - 1);
    append_dims(picked, x_.shape, first_whole_axis(), x_.rank());
    return {};
  }

  int64_t count() const { return indices_.shape.product(0, indices_.rank() - 1); }
  int64_t width() const { return x_.shape.product(first_whole_axis(), x_.rank()); }

  Status find(int64_t row, int64_t& start) const {
    start = row / indices_.shape.product(batch_dims_, indices_.rank() - 1);
    int64_t at = row * indices_.shape.back();
    for (int axis = batch_dims_; axis < first_whole_axis(); ++axis) {
      int64_t index = 0;
      THIMBLE_TRY(read_index(indices_, at++, x_.shape[axis], index));
      start = start * x_.shape[axis] + index;
    }
    start *= width();
    return {};
  }

 private:
  int first_whole_axis() const { return batch_dims_ + static_cast<int>(indices_.shape.back()); }

  const Tensor& x_;
  const Tensor& indices_;
  int batch_dims_;
};

}  // namespace

Status infer_gather_nd(const Node& node) {
  THIMBLE_TRY(require_same_encoding(node.input(0), node.output()));
  return Slices(node, node.attrs<GatherNdAttrs>().batch_dims).check(node.output().shape);
}

Status evaluate_gather_nd(const Node& node, Workspace& /*workspace*/) {
  const Slices slices(node, node.attrs<GatherNdAttrs>().batch_dims);
  for (int64_t row = 0, rows = slices.count(), width = slices.width(); row < rows; ++row) {
    int64_t start = 0;
    THIMBLE_TRY(slices.find(row, start));
    copy_elements(node.output(), row * width, node.input(0), start, width);
  }
  return {};
}

Status infer_gather_elements(const Node& node) {
  const Shape& x = node.input(0).shape;
  const Shape& indices = node.input(1).shape;
  THIMBLE_TRY(require_same_encoding(node.input(0), node.output()));
  THIMBLE_TRY(require_indices(node.input(1), "the indices"));
  int axis = 0;
  THIMBLE_TRY(resolve_axis(node.attrs<AxisAttrs>().axis, x.rank(), axis));
  bool fits = indices.rank() == x.rank();
  for (int other = 0; other < x.rank(); ++other) fits = fits && (other == axis || indices[other] <= x[other]);
  THIMBLE_REQUIRE(fits, "indices of shape {} do not fit shape {}", indices, x);
  node.output().shape = indices;
  return {};
}

Status evaluate_gather_elements(const Node& node, Workspace& /*workspace*/) {
  const Tensor& x = node.input(0);
  int axis = 0;
  THIMBLE_TRY(resolve_axis(node.attrs<AxisAttrs>().axis, x.rank(), axis));
  Shape strides = dense_strides(x.shape);
  const int64_t stride = std::exchange(strides[axis], 0);
  Cursor cursor(node.output().shape, strides);
  for (int64_t i = 0, count = node.output().elements(); i < count; ++i) {
    int64_t index = 0;
    THIMBLE_TRY(read_index(node.input(1), i, x.shape[axis], index));
    copy_elements(node.output(), i, x, cursor.next() + index * stride);
  }
  return {};
}

Status infer_scatter_nd(const Node& node) {
  const ScatterFn function = node.attrs<ScatterAttrs>().function;
  THIMBLE_TRY(require_known(function));
  if (function != ScatterFn::kReplace) THIMBLE_TRY(require_real(node));
  THIMBLE_TRY(require_same_encoding(node.input(0), node.output()));
  THIMBLE_TRY(require_same_encoding(node.input(2), node.output()));
  Shape picked;
  THIMBLE_TRY(Slices(node, 0).check(picked));
  Shape both;
  THIMBLE_REQUIRE(picked.is_valid() && broadcast_shapes(picked, node.input(2).shape, both).ok() && both == picked,
                  "updates of shape {} do not fit slices of shape {}", node.input(2).shape, picked);
  node.output().shape = node.input(0).shape;
  return {};
}

Status evaluate_scatter_nd(const Node& node, Workspace& workspace) {
  constexpr ReduceFn kCombiners[] = {ReduceFn::kSum, ReduceFn::kSum, ReduceFn::kProduct, ReduceFn::kMin,
                                     ReduceFn::kMax};
  const ScatterFn function = node.attrs<ScatterAttrs>().function;
  const Tensor& updates = node.input(2);
  const Tensor& output = node.output();
  THIMBLE_TRY(evaluate_view(node, workspace));
  const Slices slices(node, 0);
  Shape picked;
  THIMBLE_TRY(slices.check(picked));
  const bool copies_slices = function == ScatterFn::kReplace && updates.shape == picked;
  Cursor cursor = Cursor::broadcasting(updates.shape, picked);
  Accumulator accumulator(kCombiners[static_cast<size_t>(function)], output, output);
  for (int64_t row = 0, rows = slices.count(), width = slices.width(); row < rows; ++row) {
    int64_t start = 0;
    THIMBLE_TRY(slices.find(row, start));
    // Broadcast updates may cover the output any number of times.
    if (!copies_slices) THIMBLE_TRY(workspace.spend(width));
    if (copies_slices) {
      copy_elements(output, start, updates, row * width, width);
    } else if (function == ScatterFn::kReplace) {
      for (int64_t at = start; at < start + width; ++at) copy_elements(output, at, updates, cursor.next());
    } else {
      for (int64_t at = start; at < start + width; ++at) {
        accumulator.reset();
        accumulator.add(at);
        accumulator.add(updates, cursor.next());
        accumulator.store(at);
      }
    }
  }
  return {};
}

}  // namespace thimble
