// Resizing: by the Resize operator where that can do it, and otherwise one axis at a time.
#include "graph/known_elements.h"
#include "import/common/channels_first.h"
#include "import/common/sampling.h"
#include "import/common/shapes.h"

namespace thimble::lower {
namespace {

// One axis to resize.
struct Stretch {
  int axis;
  Expr length;  // int32 [1]
  Value scale;  // float64 [1], or absent
  Value start;  // these two are scalars, for kRegion
  Value end;
};

// 0 if there is none.
std::optional<double> known_scale(const Builder& b, const Stretch& stretch) {
  if (stretch.scale == Value::kAbsent) return 0.0;
  const std::optional<std::vector<double>> scale = b.known_reals(stretch.scale);
  return scale ? std::optional(scale->at(0)) : std::nullopt;
}

bool changes_nothing(const Builder& b, Value x, const Stretch& stretch, const Resampling& how) {
  const std::optional<double> scale = known_scale(b, stretch);
  if (how.grid == SampleGrid::kRegion || !scale) return false;
  if (*scale != 0) return *scale == 1;
  const Element length = known_elements(b.graph(), stretch.length).value_or(std::vector<Element>(1))[0];
  return (length.tensor == x && length.axis == stretch.axis) || length.number == b.static_dim(x, stretch.axis);
}

std::optional<ResizeAttrs> operator_attrs(const Resampling& how) {
  ResizeAttrs attrs = {.mode = how.mode,
                       .rounding = how.rounding,
                       .cubic_coefficient = how.cubic_coefficient,
                       .skip_outside = how.exclude_outside,
                       .divides = how.divides};
  if (how.antialias && how.mode != ResizeMode::kNearest) return std::nullopt;
  if (how.grid == SampleGrid::kPixelCentres && how.mode == ResizeMode::kNearest &&
      how.rounding == NearestRounding::kFloor) {
    attrs.grid = ResizeGrid::kHalfPixel;
    attrs.rounding = NearestRounding::kHalfUp;
    return attrs;
  }
  constexpr std::pair<SampleGrid, ResizeGrid> kGrids[] = {
      {SampleGrid::kAsymmetric, ResizeGrid::kAsymmetric},
      {SampleGrid::kHalfPixel, ResizeGrid::kHalfPixel},
      {SampleGrid::kHalfPixelOrFirst, ResizeGrid::kHalfPixelOrFirst},
      {SampleGrid::kAlignCorners, ResizeGrid::kAlignCorners}};
  for (const auto& [given, own] : kGrids) {
    attrs.grid = own;
    if (given == how.grid) return attrs;
  }
  return std::nullopt;
}

// The last one or two axes of a tensor with three or four.
Value resize_images(Builder& b, Value x, const std::vector<Stretch>& stretches, ResizeAttrs attrs) {
  const int rank = b.rank(x);
  Values size = {rank == 4 ? b.dim(x, 2) : b.ints({1}), b.dim(x, -1)};
  for (const Stretch& stretch : stretches) {
    const bool is_width = stretch.axis == rank - 1;
    const double scale = *known_scale(b, stretch);
    size[is_width ? 1 : 0] = stretch.length;
    (is_width ? attrs.step_x : attrs.step_y) = static_cast<float>(scale == 0 || attrs.divides != 0 ? scale : 1 / scale);
  }
  const Dims row_axis = rank == 3 ? Dims{1} : Dims{};
  const Value images = b.unsqueeze(to_channels_last(b, x), row_axis);
  return to_channels_first(b, b.squeeze(b.emit(Op::kResize, attrs, {images, b.concat(size, 0)}), row_axis));
}

// Where each output falls in the input.
Expr positions(Builder& b, const Stretch& stretch, Expr in, Expr scale, const Resampling& how) {
  const Expr out = stretch.length.to(DType::kFloat32);
  const Expr index = Expr(b, count_up(b, stretch.length)).to(DType::kFloat32);
  const auto scaled = [&](Expr place) {
    return how.divides ? place / scale
                       : place * (stretch.scale == Value::kAbsent ? in / out : in.with(1) / stretch.scale);
  };
  switch (how.grid) {
    case SampleGrid::kAsymmetric:
      return scaled(index);
    case SampleGrid::kHalfPixel:
      return scaled(index + 0.5) - 0.5;
    case SampleGrid::kHalfPixelOrFirst:
      return (scaled(index + 0.5) - 0.5).where(out > 1, 0);
    case SampleGrid::kHalfPixelSymmetric:
      return (in - out / scale) / 2 + scaled(index + 0.5) - 0.5;
    case SampleGrid::kPixelCentres:
      return scaled(index + 0.5);
    case SampleGrid::kAlignCorners:
      return index * (in - 1) / (out - 1).max(1);
    case SampleGrid::kRegion:
      break;
  }
  const Expr span = (Expr(b, stretch.end) - stretch.start) * (in - 1);
  return (index * span / (out - 1)).where(out > 1, span / 2) + (in - 1) * stretch.start;
}

Expr rounded(Expr position, NearestRounding rounding) {
  const bool goes_down = rounding == NearestRounding::kFloor || rounding == NearestRounding::kHalfUp;
  const double shift = rounding == NearestRounding::kHalfUp ? 0.5 : rounding == NearestRounding::kHalfDown ? -0.5 : 0;
  return (position + shift).apply(goes_down ? UnaryFn::kFloor : UnaryFn::kCeil);
}

Value gather_within(Builder& b, Value x, int axis, Expr places, Expr length) {
  return b.gather(x, places.min(length - 1).max(0).to(DType::kInt32), axis);
}

Value filter_axis(Builder& b, Value x, int axis, Expr position, Expr in, Expr scale, const Resampling& how) {
  const Expr sharpness = how.antialias ? scale.min(1) : scale.with(1);
  const Expr reach = (scale.with(how.mode == ResizeMode::kBicubic ? 2 : 1) / sharpness).apply(UnaryFn::kCeil);
  const Expr places =
      (position.apply(UnaryFn::kFloor) - reach + 1).column() + count_up(b, (reach * 2).to(DType::kInt32));
  Expr weights = filter_weight(how.mode, how.cubic_coefficient, (places - position.column()) * sharpness);
  if (how.exclude_outside) weights = weights.where((places >= 0) & (places < in), 0);
  weights = weights / weights.reduce(ReduceFn::kSum, {1}, true);
  const Expr taps(b, gather_within(b, x, axis, places, in));
  return (taps * weights.unsqueeze(iota(2, b.rank(x) - axis + 1))).reduce(ReduceFn::kSum, {axis + 1});
}

}  // namespace

Value resize_axes(Builder& b, Value x, const Dims& axes, Value size, const Resampling& how) {
  const int rank = b.rank(x);
  const int64_t count = std::ssize(axes);
  const auto floats = [&](Value given, int64_t length) { return Expr(b, given).to(DType::kFloat32).reshape({length}); };
  const Value lengths = b.reshape(index_vector(b, size), Dims{count});
  const std::optional<ResizeAttrs> attrs = rank == 3 || rank == 4 ? operator_attrs(how) : std::nullopt;
  expect(how.grid != SampleGrid::kRegion || how.region != Value::kAbsent, "the region is missing");

  std::vector<Stretch> together;
  std::vector<Stretch> singly;
  for (int index = 0; index < count; ++index) {
    const auto bound = [&](int64_t place) -> Value {
      return how.grid == SampleGrid::kRegion ? Value(floats(how.region, 2 * count).at(static_cast<int32_t>(place)))
                                             : Value::kAbsent;
    };
    const Stretch stretch = {
        positive_axis(b, x, window_number(axes[index])),
        {b, b.slice(lengths, 0, index, index + 1)},
        how.scales == Value::kAbsent
            ? how.scales
            : b.slice(Expr(b, how.scales).to(DType::kFloat64).reshape({count}), 0, index, index + 1),
        bound(index),
        bound(count + index)};
    if (changes_nothing(b, x, stretch, how)) continue;
    (attrs && stretch.axis >= 2 && known_scale(b, stretch) ? together : singly).push_back(stretch);
  }
  if (!together.empty()) x = resize_images(b, x, together, *attrs);

  const Encoding encoding = b.encoding(x);
  if (!singly.empty() && how.mode != ResizeMode::kNearest && !is_float(encoding.type)) x = b.cast(x, DType::kFloat32);
  Value is_inside = Value::kAbsent;
  for (const Stretch& stretch : singly) {
    const Expr in = Expr(b, b.dim(x, stretch.axis)).to(DType::kFloat32);
    const Expr scale = stretch.scale == Value::kAbsent ? stretch.length.to(DType::kFloat32) / in
                                                       : in.with(stretch.scale).to(DType::kFloat32);
    const Expr position = positions(b, stretch, in, scale, how);
    x = how.mode == ResizeMode::kNearest ? gather_within(b, x, stretch.axis, rounded(position, how.rounding), in)
                                         : filter_axis(b, x, stretch.axis, position, in, scale, how);
    if (how.grid != SampleGrid::kRegion) continue;
    const Expr fits = ((position >= 0) & (position <= in - 1)).unsqueeze(iota(1, rank - stretch.axis));
    is_inside = is_inside == Value::kAbsent ? fits : fits & is_inside;
  }
  if (is_inside != Value::kAbsent) x = Expr(b, x).where(is_inside, how.outside);
  return b.cast(x, encoding);
}

}  // namespace thimble::lower
