#include "import/common/images.h"

#include "import/common/arranging.h"
#include "import/common/expression.h"
#include "import/common/shapes.h"
#include "ops/movement.h"
#include "ops/search.h"

namespace thimble::lower {
namespace {

Values emit_suppression(Builder& b, const Suppression& inputs) {
  return b.emit_many(
      Op::kSuppressBoxes, encode_attrs(inputs.attrs),
      {inputs.boxes, inputs.scores, inputs.limit, inputs.overlap_threshold, inputs.score_threshold, inputs.sigma},
      {DType::kInt32, b.encoding(inputs.scores), DType::kInt32});
}

Value pad_to(Builder& b, Value x, int axis, Value size) {
  return pad_axis(b, x, axis, b.ints({0}), b.subtract(index_vector(b, size), b.dim(x, axis)));
}

Value gather_in_rows(Builder& b, Value x, Value indices) {
  return b.emit(Op::kGather, GatherAttrs{.axis = 1, .batch_dims = 1}, {x, indices});
}

// Joins axes 1 and 2.
Value flatten_rows(Builder& b, Value x) {
  return b.reshape(x, b.concat({b.dim(x, 0), product_of(b, dims_of(b, x, 1, 3)), dims_of(b, x, 3)}, 0));
}

}  // namespace

Value resize(Builder& b, Value x, Value size, ResizeMode mode, bool align_corners, bool half_pixel_centers,
             const std::optional<Encoding>& output) {
  expect(!align_corners || !half_pixel_centers, "align_corners and half_pixel_centers exclude each other");
  ResizeAttrs attrs = {.mode = mode};
  if (align_corners || half_pixel_centers) {
    attrs.grid = align_corners ? ResizeGrid::kAlignCorners : ResizeGrid::kHalfPixel;
    attrs.rounding = NearestRounding::kHalfUp;
  }
  if (mode == ResizeMode::kBicubic) {
    attrs.cubic_coefficient = half_pixel_centers ? -0.5F : -0.75F;
    attrs.skip_outside = half_pixel_centers ? 1 : 0;
    attrs.position_steps = 1024;  // the size of TensorFlow's table of weights
  }
  return b.emit(Op::kResize, attrs, {x, size}, output);
}

KeptBoxes suppress_boxes(Builder& b, const Suppression& inputs, bool padded, bool given_overlaps) {
  Suppression settled = inputs;
  if (given_overlaps) settled.attrs.given_overlaps = 1;
  settled.scores = b.reshape(inputs.scores, Dims{-1});
  const Values kept = emit_suppression(b, settled);
  const auto fit = [&](Value x) {
    return padded ? pad_to(b, x, 0, inputs.limit) : b.emit(Op::kSlice, {}, {x, b.ints({0}), kept[2]});
  };
  return {fit(kept[0]), fit(kept[1]), kept[2]};
}

Detections suppress_by_class(Builder& b, const Suppression& inputs, Value total, bool pad_per_class, bool clip_boxes) {
  Suppression by_class = inputs;
  by_class.boxes = b.transpose(inputs.boxes, {0, 2, 1, 3});
  by_class.scores = b.transpose(inputs.scores, {0, 2, 1});
  const Values kept = emit_suppression(b, by_class);
  const Expr per_class(b, b.dim(kept[0], 2));
  const Value is_kept = Expr(b, count_up(b, per_class)) < Expr(b, kept[2]).column();
  const Value scores = flatten_rows(b, Expr(b, kept[1]).where(is_kept, -INFINITY));

  Expr size(b, index_vector(b, total));
  if (pad_per_class) size = size.min(Expr(b, b.cast(inputs.limit, DType::kInt64)) * b.dim(inputs.scores, 2));
  const Expr taken = size.min(b.dim(scores, 1));
  const Values best =
      b.emit_many(Op::kTopK, encode_attrs(TopKAttrs{}), {scores, taken}, {b.encoding(scores), DType::kInt32});
  const Expr classes = Expr(b, best[1]) / per_class;
  const Expr box_sets(b, b.dim(inputs.boxes, 2));
  const Expr anchors(b, gather_in_rows(b, flatten_rows(b, kept[0]), best[1]));
  Value boxes = gather_in_rows(b, flatten_rows(b, inputs.boxes), anchors * box_sets + classes.min(box_sets - 1));
  if (clip_boxes) boxes = b.clamp(boxes, 0, 1);

  const Expr counts = Expr(b, b.reduce(ReduceFn::kSum, kept[2], b.ints({1}), false)).min(taken);
  const Expr is_real = Expr(b, count_up(b, taken)) < counts.column();
  const auto finish = [&](Value x, Value mask) { return pad_to(b, Expr(b, x).where(mask, 0), 1, size); };
  return {finish(boxes, is_real.column()), finish(best[0], is_real), finish(b.cast(classes, DType::kFloat32), is_real),
          counts};
}

}  // namespace thimble::lower
