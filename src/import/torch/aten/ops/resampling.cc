// Resizing, and sampling at the points of a grid.
#include "import/common/channels_first.h"
#include "import/common/shapes.h"
#include "import/torch/aten/operands.h"
#include "import/torch/aten/ops/mappings.h"

namespace thimble::torch {
namespace {

enum class Filter { kNearest, kNearestExact, kLinear, kCubic };

lower::Resampling resampling(Filter filter, bool aligns_corners, bool antialias) {
  if (filter == Filter::kNearest) return {};
  if (filter == Filter::kNearestExact)
    return {.grid = lower::SampleGrid::kHalfPixel, .rounding = NearestRounding::kHalfUp};
  return {.mode = filter == Filter::kLinear ? ResizeMode::kBilinear : ResizeMode::kBicubic,
          .grid = aligns_corners ? lower::SampleGrid::kAlignCorners : lower::SampleGrid::kHalfPixel,
          .cubic_coefficient = antialias ? -0.5F : -0.75F,
          .exclude_outside = antialias,
          .antialias = antialias};
}

// One item stands for each spatial axis.
Data for_each_axis(const Call& c, Data items) {
  const auto axes = static_cast<size_t>(c.b.rank(c.self()) - 2);
  if (items.size() == 1) items = Data(axes, items[0]);
  expect(items.size() == axes, "{} sizes or scales do not fit {} spatial dimensions", items.size(), axes);
  return items;
}

// The sizes that are given, or else the input's times the scales.
Data sizes_of(const Call& c, const Data& given, const Data& scales) {
  require_rank(c, c.self(), 3, 5);
  if (!given.empty()) return for_each_axis(c, given);
  Data sizes = for_each_axis(c, scales);
  int axis = 2;
  for (Datum& size : sizes) size = c.aten("floor", {c.aten("mul", {size, c.size(c.self(), axis++)})});
  return sizes;
}

// Absent if each scale is just the ratio of the sizes, which has the faster kernels.
Value stand_in_scales(const Call& c, Filter filter, const Data& sizes, const Data& scales) {
  Values each;
  bool differs = false;
  for (size_t index = 0; index < sizes.size(); ++index) {
    const Datum ratio = c.aten("div", {sizes[index], c.size(c.self(), static_cast<int>(index) + 2)});
    Datum scale = index < scales.size() && !scales[index].is_none() ? scales[index] : ratio;
    const bool is_whole = !ratio.is_known() && scale.is_known() && scale.as_real() == std::floor(scale.as_real());
    const bool may_keep_size = !scale.is_known() || (scale.as_real() > 1 && scale.as_real() < 2);
    // PyTorch's linear filter copies an axis that keeps its size, as one does that is short for a scale just above 1.
    if (filter == Filter::kLinear && scale != ratio && may_keep_size) {
      scale = c.aten("where", {c.aten("eq", {ratio, Datum::integer(1)}), ratio, scale});
    }
    differs = differs || (scale != ratio && !is_whole);
    each.push_back(c.expr(scale.value(c.scope)).to(DType::kFloat64).flat());
  }
  return differs ? c.b.concat(each, 0) : Value::kAbsent;
}

Value resize(const Call& c, Filter filter, bool antialias, const Data& sizes, const Data& scales) {
  lower::Resampling how = resampling(filter, c.flag("align_corners"), antialias);
  if (!c.flag("align_corners")) how.scales = stand_in_scales(c, filter, sizes, scales);
  return lower::resize_axes(c.b, c.self(), iota(2, c.b.rank(c.self())), c.vector_of(sizes), how);
}

// The scales are one list, or one argument for each axis.
template <Filter kFilter, bool kAntialias = false>
Value upsample(Call& c) {
  const Data scales = c["scales"].is_sequence() ? c.listed("scales") : Data{c["scales"], c["second"], c["third"]};
  return resize(c, kFilter, kAntialias, sizes_of(c, c.listed("output_size"), scales), scales);
}

Value interpolate(Call& c) {
  constexpr Filter kFilters[] = {Filter::kNearest, Filter::kNearestExact, Filter::kLinear,
                                 Filter::kLinear,  Filter::kLinear,       Filter::kCubic};
  const Data sizes = sizes_of(c, c.listed("size"), c.listed("scale_factor"));
  if (c.text("mode") == "area") {
    return c.aten("adaptive_avg_pool" + std::to_string(sizes.size()) + 'd', {c["self"], Datum::list(sizes)})
        .value(c.scope);
  }
  const Filter filter =
      kFilters[c.choice("mode", {"nearest", "nearest-exact", "linear", "bilinear", "trilinear", "bicubic"})];
  const bool keeps_scales = c.has("scale_factor") && !c.flag("recompute_scale_factor");
  return resize(c, filter, c.flag("antialias"), sizes,
                keeps_scales ? for_each_axis(c, c.listed("scale_factor")) : Data());
}

Value grid_sample(Call& c) {
  constexpr ResizeMode kModes[] = {ResizeMode::kBilinear, ResizeMode::kNearest, ResizeMode::kBicubic};
  const int64_t mode = c.integer("interpolation_mode");
  const int64_t padding = c.integer("padding_mode");
  expect(mode >= 0 && mode < 3 && padding >= 0 && padding < 3, "there is no mode {} or no padding {}", mode, padding);
  require_rank(c, c.self(), 4, 5);
  return lower::grid_sample(c.b, c.self(), c.value("grid"), kModes[mode], static_cast<lower::GridPadding>(padding),
                            c.flag("align_corners"));
}

constexpr const char* kNearest = "self output_size scales? second? third?";
constexpr const char* kSmooth = "self output_size align_corners scales? second? third?";

constexpr Mapping kMappings[] = {
    {"affine_grid_generator", "theta size align_corners",
     [](Call& c) { return lower::affine_grid(c.b, c.value("theta"), c.vector("size"), c.flag("align_corners")); }},
    {"grid_sampler grid_sampler_2d grid_sampler_3d", "self grid interpolation_mode padding_mode align_corners",
     grid_sample},
    {"__interpolate", "self size? scale_factor? mode=nearest align_corners? recompute_scale_factor? antialias?",
     interpolate},
    {"upsample_bicubic2d", kSmooth, upsample<Filter::kCubic>},
    {"_upsample_bicubic2d_aa", kSmooth, upsample<Filter::kCubic, true>},
    {"_upsample_bilinear2d_aa", kSmooth, upsample<Filter::kLinear, true>},
    {"upsample_linear1d upsample_bilinear2d upsample_trilinear3d", kSmooth, upsample<Filter::kLinear>},
    {"upsample_nearest1d upsample_nearest2d upsample_nearest3d", kNearest, upsample<Filter::kNearest>},
    {"_upsample_nearest_exact1d _upsample_nearest_exact2d _upsample_nearest_exact3d", kNearest,
     upsample<Filter::kNearestExact>},
};

}  // namespace

Mappings resampling_mappings() { return kMappings; }

}  // namespace thimble::torch
