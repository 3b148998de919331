// Resizing, sampling, blocks and boxes.
#include "import/common/arranging.h"
#include "import/common/channels_first.h"
#include "import/common/regions.h"
#include "import/common/rows.h"
#include "import/onnx/mappings.h"
#include "ops/suppression.h"

namespace thimble::onnx {
namespace {

using lower::SampleGrid;

ResizeMode mode_of(const Lowering& node, std::pair<Name, ResizeMode> fallback) {
  using enum ResizeMode;
  return node.choice<ResizeMode>("mode", {fallback,
                                          {"nearest", kNearest},
                                          {"linear", kBilinear},
                                          {"bilinear", kBilinear},
                                          {"cubic", kBicubic},
                                          {"bicubic", kBicubic}});
}

lower::Resampling resampling_of(const Lowering& node) {
  using enum NearestRounding;
  return {.mode = mode_of(node, {"nearest", ResizeMode::kNearest}),
          .grid = node.choice<SampleGrid>("coordinate_transformation_mode",
                                          {{"half_pixel", SampleGrid::kHalfPixel},
                                           {"half_pixel_symmetric", SampleGrid::kHalfPixelSymmetric},
                                           {"pytorch_half_pixel", SampleGrid::kHalfPixelOrFirst},
                                           {"align_corners", SampleGrid::kAlignCorners},
                                           {"asymmetric", SampleGrid::kAsymmetric},
                                           {"tf_half_pixel_for_nn", SampleGrid::kPixelCentres},
                                           {"tf_crop_and_resize", SampleGrid::kRegion}}),
          .rounding = node.choice<NearestRounding>(
              "nearest_mode",
              {{"round_prefer_floor", kHalfDown}, {"round_prefer_ceil", kHalfUp}, {"floor", kFloor}, {"ceil", kCeil}}),
          .cubic_coefficient = node.real("cubic_coeff_a", -0.75F),
          .exclude_outside = node.flag("exclude_outside"),
          .divides = true,
          .antialias = node.flag("antialias"),
          .region = node.filled_input(1),
          .outside = node.real("extrapolation_value", 0)};
}

// One of the scales in `how` and `size` is absent.
Value resize_with(const Lowering& node, Value x, lower::Resampling how, Value size) {
  Builder& b = node.b;
  expect((how.scales == kAbsent) != (size == kAbsent), "it needs either scales or sizes");
  Dims axes = node.integers("axes");
  if (axes.empty()) {
    const int64_t count = b.static_dim(size != kAbsent ? size : how.scales, 0);
    if (count > 0 && count <= kMaxRank) x = lower::with_rank(b, x, static_cast<int>(count));
    axes = iota(0, b.rank(x));
  }
  const Expr lengths = Expr(b, b.gather(b.shape(x), b.ints(axes))).to(DType::kFloat32);
  const auto policy = node.choice<std::optional<ReduceFn>>(
      "keep_aspect_ratio_policy", {{"stretch", {}}, {"not_larger", ReduceFn::kMin}, {"not_smaller", ReduceFn::kMax}});
  if (size == kAbsent) {
    size = (lengths * how.scales).to(DType::kInt32);
  } else if (policy) {
    how.scales =
        b.broadcast((Expr(b, size).to(DType::kFloat32) / lengths).reduce_all(*policy), b.ints({std::ssize(axes)}));
    size = (lengths * how.scales + 0.5).to(DType::kInt32);
  }
  return lower::resize_axes(b, x, axes, size, how);
}

Operands upsample(Lowering& node) {
  const std::vector<float> listed = node.reals("scales");
  const Value scales = listed.empty() ? Value(node.input(1))
                                      : node.b.constant(DType::kFloat32, {std::ssize(listed)}, Constant::own(listed));
  const ResizeMode mode = mode_of(node, {"nearest", ResizeMode::kNearest});
  const auto by = [&](Value x, Value factors, NearestRounding rounding) {
    return resize_with(node, x, {.mode = mode, .rounding = rounding, .divides = true, .scales = factors}, kAbsent);
  };
  if (mode != ResizeMode::kNearest || node.opset() < 10) return {by(node.input(0), scales, NearestRounding::kFloor)};
  // Opset 10 rounds up on the axes that shrink.
  const Expr factors(node.b, scales);
  return {by(by(node.input(0), factors.min(1), NearestRounding::kCeil), factors.max(1), NearestRounding::kFloor)};
}

Operands resize(Lowering& node) {
  if (node.opset() < 11) return upsample(node);
  lower::Resampling how = resampling_of(node);
  const Value size = node.filled_input(3);
  if (size == kAbsent) how.scales = node.filled_input(2);
  return {resize_with(node, node.input(0), how, size)};
}

Operands grid_sample(Lowering& node) {
  using enum lower::GridPadding;
  const auto padding = node.choice<lower::GridPadding>(
      "padding_mode", {{"zeros", kZeros}, {"border", kBorder}, {"reflection", kReflection}});
  const Expr x = node.input(0);
  const Value real = is_float(x.type()) ? x : x.to(DType::kFloat64);
  const Value sampled =
      lower::grid_sample(node.b, real, node.input(1), mode_of(node, {"linear", ResizeMode::kBilinear}), padding,
                         node.flag("align_corners"));
  return {node.b.cast(sampled, x.type())};
}

Operands affine_grid(Lowering& node) {
  return {lower::affine_grid(node.b, node.input(0), node.input(1), node.flag("align_corners"))};
}

template <auto kRearrange>
Operands blocks(Lowering& node) {
  return {kRearrange(node.b, node.input(0), node.small("blocksize"),
                     node.choice<bool>("mode", {{"DCR", false}, {"CRD", true}}))};
}

Operands roi_align(Lowering& node) {
  const lower::Regions regions = {node.input(1), node.input(2), node.b.scalar(node.real("spatial_scale", 1)),
                                  node.small("output_height", 1), node.small("output_width", 1)};
  const bool is_aligned = node.choice<bool>(
      "coordinate_transformation_mode", {{"", node.opset() >= 16}, {"half_pixel", true}, {"output_half_pixel", false}});
  return {lower::roi_align(
      node.b, node.input(0), regions,
      {node.small("sampling_ratio", 0), is_aligned, node.choice<bool>("mode", {{"avg", false}, {"max", true}})})};
}

Operands max_roi_pool(Lowering& node) {
  Builder& b = node.b;
  const Dims size = node.integers("pooled_shape");
  expect(size.size() == 2, "pooled_shape must be a height and a width");
  return {lower::roi_pool(b, node.input(0),
                          {b.slice(node.input(1), 1, 1, 5), node.input(1).at(0, 1),
                           b.scalar(node.real("spatial_scale", 1)), size[0], size[1]})};
}

Operands non_max_suppression(Lowering& node) {
  Builder& b = node.b;
  Expr boxes = node.input(0);
  if (node.flag("center_point_box")) {
    const Expr centres(b, b.slice(boxes, -1, 0, 2));
    const Expr halves = Expr(b, b.slice(boxes, -1, 2, 4)) / 2;
    boxes = {b, b.concat({centres - halves, centres + halves}, -1)};
  }
  const Value limit = node.filled_input(2) != kAbsent ? Value(node.input(2).max(0)) : b.ints({0});
  const Value overlap = node.filled_input(3) != kAbsent ? Value(node.input(3)) : b.scalar(0);
  const Values kept =
      b.emit_many(Op::kSuppressBoxes, encode_attrs(SuppressBoxesAttrs{}),
                  {boxes.unsqueeze({1}), lower::with_rank(b, node.input(1), 3), limit, overlap, node.filled_input(4)},
                  {DType::kInt64, DType::kFloat32, DType::kInt32});
  const Value places =
      b.emit(Op::kNonZero, {}, {lower::places(b, kept[0], 2) < Expr(b, kept[2]).column()}, DType::kInt64);
  return {b.concat({b.slice(places, 1, 0, 2), b.unsqueeze(b.emit(Op::kGatherNd, {}, {kept[0], places}), {1})}, 1)};
}

constexpr Mapping kMappings[] = {
    {"AffineGrid", affine_grid},  {"DepthToSpace", blocks<lower::blocks_to_space>}, {"GridSample", grid_sample},
    {"MaxRoiPool", max_roi_pool}, {"NonMaxSuppression", non_max_suppression},       {"Resize", resize},
    {"RoiAlign", roi_align},      {"SpaceToDepth", blocks<lower::space_to_blocks>}, {"Upsample", upsample},
};

}  // namespace

Mappings images_mappings() { return kMappings; }

}  // namespace thimble::onnx
