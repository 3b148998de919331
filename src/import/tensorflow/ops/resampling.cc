// Operators that resize, crop or warp images.
#include <numbers>

#include "import/common/arranging.h"
#include "import/common/images.h"
#include "import/tensorflow/ops/mappings.h"
#include "import/tensorflow/ops/operands.h"
#include "ops/indexing.h"

namespace thimble::tf {
namespace {

using enum UnaryFn;

template <ResizeMode kMode>
Values resize(Lowering& node) {
  const Encoding output = kMode == ResizeMode::kNearest ? node.b.encoding(node.input(0)) : DType::kFloat32;
  return {lower::resize(node.b, node.input(0), node.input(1), kMode, node.flag("align_corners"),
                        node.flag("half_pixel_centers"), output)};
}

Values crop_and_resize(Lowering& node) {
  const bool is_nearest = choice(node, "method", {"bilinear", "nearest"}) == 1;
  const CropAndResizeAttrs attrs = {is_nearest ? ResizeMode::kNearest : ResizeMode::kBilinear,
                                    node.real("extrapolation_value", 0)};
  return {node.b.emit(Op::kCropAndResize, attrs, node.inputs(), DType::kFloat32)};
}

// A filter for ScaleAndTranslate: the weight at a distance below its radius.
struct Filter {
  double radius;
  Expr (*weight)(Expr distance);
};

template <int kRadius>
Expr lanczos(Expr distance) {
  const Expr angle = distance * std::numbers::pi;
  return (angle.apply(kSin) * (angle / kRadius).apply(kSin) * kRadius / (angle * angle)).unless(distance <= 1e-3, 1);
}

// The coefficients are for distances below 1 and above it, highest power first.
Expr cubic(Expr distance, const std::array<double, 4>& inner, const std::array<double, 4>& outer) {
  const auto polynomial = [&](const std::array<double, 4>& c) {
    return ((distance * c[0] + c[1]) * distance + c[2]) * distance + c[3];
  };
  return polynomial(inner).unless(distance >= 1, polynomial(outer));
}

Filter filter_of(const Lowering& node) {
  static constexpr Filter kFilters[] = {
      {3, lanczos<3>},
      {1, lanczos<1>},
      {5, lanczos<5>},
      {1.5, [](Expr d) { return (d * d * -2).apply(kExp); }},
      {1, [](Expr d) { return (d <= 0.5).to(d.type()).unless(d.equals(0.5), 0.5); }},
      {1, [](Expr d) { return -d + 1; }},
      {2, [](Expr d) { return cubic(d, {1.5, -2.5, 0, 1}, {-0.5, 2.5, -4, 2}); }},
      {2, [](Expr d) { return cubic(d, {7.0 / 6, -2, 0, 8.0 / 9}, {-7.0 / 18, 2, -10.0 / 3, 16.0 / 9}); }},
  };
  return kFilters[choice(
      node, "kernel_type",
      {"lanczos3", "lanczos1", "lanczos5", "gaussian", "box", "triangle", "keyscubic", "mitchellcubic"})];
}

// Each output is a weighted sum of a span of inputs. One whose centre is outside the image is 0.
Expr filter_axis(const Lowering& node, Expr x, int axis) {
  Builder& b = node.b;
  const Filter filter = filter_of(node);
  const Expr size = x.size(axis).to(DType::kFloat32);
  const Expr step = size.with(1) / operand(node, 2).at(axis - 1);
  const Expr stretch = node.flag("antialias", true) ? step.max(1) : step.with(1);
  const Expr reach = stretch * filter.radius;
  const Expr outputs = Expr(b, lower::count_up(b, operand(node, 1).at(axis - 1))).to(DType::kFloat32).unsqueeze({1});
  const Expr centres = (outputs + 0.5) * step - step * operand(node, 3).at(axis - 1);
  const Expr span = (reach.apply(kCeil) * 2 + 1).min(size).to(DType::kInt32);
  const Expr sources =
      (centres - reach - 0.5).apply(kCeil).max(0) + Expr(b, lower::count_up(b, span)).to(DType::kFloat32);

  const Expr distances = ((sources + 0.5 - centres) / stretch).apply(kAbs);
  const Expr weights = filter.weight(distances).unless((distances >= filter.radius) | (sources >= size), 0);
  const Expr total = weights.reduce(ReduceFn::kSum, {1}, true);
  const Expr shares = (weights / total).unless(total.equals(0) | (centres < 0) | (centres > size), 0);
  const Expr taps(b, b.gather(x, sources.min(size - 1).to(DType::kInt32), axis));
  return (taps * shares.unsqueeze(iota(2, 5 - axis))).reduce(ReduceFn::kSum, {axis + 1});
}

Values scale_and_translate(Lowering& node) {
  return {filter_axis(node, filter_axis(node, operand(node, 0).to(DType::kFloat32), 1), 2)};
}

// Brings a coordinate back into an axis of this size, as the fill mode says.
Expr fold_coordinate(const Lowering& node, Expr place, Expr size) {
  enum Mode : uint8_t { kConstant, kReflect, kWrap, kNearest };
  const size_t mode = choice(node, "fill_mode", {"CONSTANT", "REFLECT", "WRAP", "NEAREST"});
  if (mode == kConstant) return place;
  const Expr last = size - 1;
  if (mode == kReflect) {
    place = place % (size * 2);
    place = place.unless(place >= size, size + last - place);
  } else if (mode == kWrap) {
    const Expr turns = (place / last.max(1)).apply(kTruncate);
    place = place.unless(place < 0, place - size * (turns - 1)).unless(place > last, place - size * turns);
  }
  return place.min(last).max(0);
}

Values projective_transform(Lowering& node) {
  Builder& b = node.b;
  const Expr images = operand(node, 0);
  const Expr fill = node.input_count() > 3 ? operand(node, 3).to(images.type()) : images.with(0);
  const Expr height = images.size(1).to(DType::kFloat32);
  const Expr width = images.size(2).to(DType::kFloat32);
  const auto grid = [&](int axis) {
    return Expr(b, lower::count_up(b, operand(node, 2).at(axis))).to(DType::kFloat32);
  };
  const Expr rows = grid(0).unsqueeze({1});
  const Expr columns = grid(1);
  const Expr transforms(b, b.broadcast(node.input(1), b.concat({b.dim(images, 0), b.ints({8})}, 0)));
  const Values t = lower::split(b, transforms.unsqueeze({1}), 8, 2);
  const Expr depth = columns * t[6] + rows * t[7] + 1;
  const Expr x = fold_coordinate(node, (columns * t[0] + rows * t[1] + t[2]) / depth, width);
  const Expr y = fold_coordinate(node, (columns * t[3] + rows * t[4] + t[5]) / depth, height);

  const auto read = [&](Expr row, Expr column) {
    const Expr is_outside = !((row >= 0) & (row < height) & (column >= 0) & (column < width));
    const auto index = [&](Expr place) { return place.unless(is_outside, 0).to(DType::kInt32); };
    const Value pixels =
        b.emit(Op::kGatherNd, GatherNdAttrs{1}, {images, lower::pack(b, {index(row), index(column)}, -1)});
    return Expr(b, pixels).unless(is_outside.unsqueeze({3}), fill);
  };
  const auto finish = [&](Expr pixels) {
    return pixels.to(images.type()).unless(depth.equals(0).unsqueeze({3}), fill);
  };
  if (choice(node, "interpolation", {"NEAREST", "BILINEAR"}) == 0) {
    return {finish(read(y.apply(kRoundAway), x.apply(kRoundAway)))};
  }
  const auto blend = [](Expr place, const auto& sample) {
    const Expr first = place.apply(kFloor);
    return (first + 1 - place).unsqueeze({3}) * sample(first) + (place - first).unsqueeze({3}) * sample(first + 1);
  };
  return {finish(blend(y, [&](Expr row) { return blend(x, [&](Expr column) { return read(row, column); }); }))};
}

constexpr Mapping kMappings[] = {
    {"CropAndResize", crop_and_resize},
    {"ImageProjectiveTransformV2", projective_transform},
    {"ImageProjectiveTransformV3", projective_transform},
    {"ResizeArea", resize<ResizeMode::kArea>},
    {"ResizeBicubic", resize<ResizeMode::kBicubic>},
    {"ResizeBilinear", resize<ResizeMode::kBilinear>},
    {"ResizeNearestNeighbor", resize<ResizeMode::kNearest>},
    {"ScaleAndTranslate", scale_and_translate},
};

}  // namespace

Mappings resampling_mappings() { return kMappings; }

}  // namespace thimble::tf
