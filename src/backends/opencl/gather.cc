// Plans Gather, GatherNd and GatherElements.
#include "ops/gather.h"

#include "backends/opencl/movement.h"
#include "opencl_texts.h"
#include "ops/broadcast.h"
#include "ops/checks.h"
#include "ops/indexing.h"
#include "ops/movement.h"

namespace thimble::opencl {
namespace {

constexpr Source kGather = {"gather", {text::gather}};

// The runs of the output, and which axes of x their indices are for.
struct Picks {
  Shape runs;
  Shape x_strides;
  Shape index_strides;
  int first_axis = 0;
  int depth = 1;
  int64_t run = 1;
};

Status pick_slices(const Node& node, Picks& picks) {
  const Shape& x = node.input(0).shape;
  const Shape& indices = node.input(1).shape;
  int batch_dims = 0;
  int index_axes = indices.rank();
  if (node.op == Op::kGather) {
    THIMBLE_TRY(settle_gather(node, picks.first_axis, batch_dims));
  } else {
    picks.first_axis = batch_dims = node.attrs<GatherNdAttrs>().batch_dims;
    picks.depth = static_cast<int>(indices[--index_axes]);
  }
  const int64_t count = indices.product(batch_dims, index_axes);
  picks.runs = {x.product(0, batch_dims), x.product(batch_dims, picks.first_axis), count};
  picks.x_strides = {x.product(batch_dims, x.rank()), x.product(picks.first_axis, x.rank()), 0};
  picks.index_strides = {count * picks.depth, 0, picks.depth};
  picks.run = x.product(picks.first_axis + picks.depth, x.rank());
  return {};
}

Status pick_elements(const Node& node, Picks& picks) {
  const Shape& indices = node.input(1).shape;
  picks = {indices, dense_strides(node.input(0).shape), dense_strides(indices)};
  THIMBLE_TRY(resolve_axis(node.attrs<AxisAttrs>().axis, indices.rank(), picks.first_axis));
  picks.x_strides[picks.first_axis] = 0;
  return {};
}

}  // namespace

bool accepts_gather(const Node& node) {
  return (node.op == Op::kGather || node.op == Op::kGatherNd || node.op == Op::kGatherElements) &&
         node.input(0).type != DType::kString && is_index(node.input(1));
}

Status plan_gather(Recorder& recorder, const Fused& fused) {
  const Node& node = *fused.first;
  const Shape& shape = node.input(0).shape;
  Picks picks;
  THIMBLE_TRY(node.op == Op::kGatherElements ? pick_elements(node, picks) : pick_slices(node, picks));
  const bool stays = !recorder.planner().is_needed_later(node.output());
  const Operand x = stays ? recorder.read(node.input(0)) : recorder.read_wide(node.input(0));
  const Operand indices = recorder.read(node.input(1));
  const Operand y = recorder.write(node.output(), x.is_halves());
  const Unit unit = unit_of(recorder, x.is_halves() ? 2 : element_size(node.output().type));

  GatherArgs args = {};
  args.walk = walk_through(picks.runs, {scaled(picks.x_strides, unit.parts), picks.index_strides});
  args.run = static_cast<int>(picks.run * unit.parts);
  args.depth = picks.depth;
  args.index_kind = indices.format.kind;
  for (int index = 0, axis = picks.first_axis; index < picks.depth; ++index, ++axis) {
    args.sizes[index] = static_cast<int>(shape[axis]);
    args.strides[index] = static_cast<int>(shape.product(axis + 1, shape.rank()) * unit.parts);
  }
  recorder.launch({kGather, unit.lanes, {ceil_div(args.run, unit.lanes), args.walk.places, 1}, unit.defines},
                  {y, x, indices, recorder.fault()}, args);
  return {};
}

}  // namespace thimble::opencl
