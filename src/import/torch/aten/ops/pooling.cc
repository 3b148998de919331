// Pooling.
#include "import/common/channels_first.h"
#include "import/common/shapes.h"
#include "import/torch/aten/operands.h"
#include "import/torch/aten/ops/mappings.h"

namespace thimble::torch {
namespace {

lower::Pooling pooling_of(const Call& c, size_t axes) {
  const Dims size = c.integers("kernel_size", axes);
  const Dims strides = c.integers("stride", axes);
  const Dims padding = c.integers("padding", axes);
  return {size,
          {strides.empty() ? size : strides, c.integers("dilation", axes), padding, padding},
          c.flag("ceil_mode"),
          c.flag("count_include_pad")};
}

template <int kAxes>
Value max_pool(Call& c) {
  const Batched batch(c, c.self(), kAxes);
  return batch.result(lower::pool(c.b, PoolFn::kMax, batch.input(), pooling_of(c, kAxes)));
}

template <int kAxes>
Datum max_pool_with_indices(Call& c) {
  const Batched batch(c, c.self(), kAxes);
  return c.tuple({max_pool<kAxes>(c), batch.result(lower::max_pool_indices(c.b, batch.input(), pooling_of(c, kAxes)))});
}

// For each window along an axis, the number of its taps that are inside the input.
Expr taps_inside(const Call& c, const lower::Pooling& pooling, Value x, Value pooled, size_t index) {
  const int axis = static_cast<int>(index) + 2;
  const WindowAxis window = pooling.window.axis(index, pooling.size.size());
  const Expr start = places_along(c, pooled, axis) * window.stride - window.pad_before;
  const Expr end = (start + static_cast<double>(pooling.size[index])).min(c.expr(x).size(axis));
  return along_axis(c, end - start.max(0), x, axis);
}

template <int kAxes>
Value average_pool(Call& c) {
  const Batched batch(c, c.self(), kAxes);
  lower::Pooling pooling = pooling_of(c, kAxes);
  if (c.has("divisor_override")) pooling.count_padding = false;
  const Expr mean = c.expr(lower::pool(c.b, PoolFn::kAverage, batch.input(), pooling));
  if (!c.has("divisor_override")) return batch.result(mean);
  Expr factor = mean.with(1 / c.real("divisor_override"));
  for (size_t index = 0; index < kAxes; ++index) factor = factor * taps_inside(c, pooling, batch.input(), mean, index);
  return batch.result(mean * factor);
}

Value adaptive(const Call& c, PoolFn function, Value x, int axes) {
  const Dims size = c.integers("output_size", axes);
  expect(!size.empty(), "an output size is needed");
  return size == Dims(axes, 1) ? lower::global_pool(c.b, function, x) : lower::adaptive_pool(c.b, function, x, size);
}

template <int kAxes>
Value adaptive_average(Call& c) {
  const Batched batch(c, c.self(), kAxes);
  return batch.result(adaptive(c, PoolFn::kAverage, batch.input(), kAxes));
}

// The first place of each window's maximum. The last axis is searched first, and the places ride along.
Value adaptive_max_places(const Call& c, Value x, const Dims& size) {
  Builder& b = c.b;
  const Value image = lower::dims_of(b, x, 2);
  Value places =
      broadcast_like(c, b.reshape(c.expr(lower::count_up(b, lower::product_of(b, image))).to(kIndex), image), x);
  for (int axis = b.rank(x) - 1; axis >= 2; --axis) {
    const auto count = static_cast<double>(size[axis - 2]);
    const Expr length = c.expr(x).size(axis).to(kIndex);
    const Expr index = c.expr(lower::count_up(b, length.with(count))).to(kIndex).column();
    const Expr last = ((index + 1) * length + count - 1) / count - 1;
    const Expr taps = (index * length / count + lower::count_up(b, length / count + 2)).min(last);
    const Datum dim = Datum::integer(axis + 1);
    const Data best = c.aten("max", {c.tensor(b.gather(x, taps, axis)), dim, Datum::boolean(true)}).items();
    x = b.squeeze(best[0].value(c.scope), {axis + 1});
    places =
        b.squeeze(c.aten("gather", {c.tensor(b.gather(places, taps, axis)), dim, best[1]}).value(c.scope), {axis + 1});
  }
  return places;
}

template <int kAxes>
Datum adaptive_max(Call& c) {
  const Batched batch(c, c.self(), kAxes);
  const Value pooled = adaptive(c, PoolFn::kMax, batch.input(), kAxes);
  return c.tuple(
      {batch.result(pooled), batch.result(adaptive_max_places(c, batch.input(), c.integers("output_size", kAxes)))});
}

template <int kAxes>
Value max_unpool(Call& c) {
  const Batched batch(c, c.self(), kAxes);
  return batch.result(
      lower::max_unpool(c.b, batch.input(), batch.like_input(c.value("indices")), c.vector("output_size")));
}

constexpr const char* kAverage = "self kernel_size stride? padding? ceil_mode? count_include_pad=1 divisor_override?";
constexpr const char* kMax = "self kernel_size stride? padding? dilation? ceil_mode?";

constexpr Mapping kMappings[] = {
    {"adaptive_avg_pool1d", "self output_size", adaptive_average<1>},
    {"adaptive_avg_pool2d _adaptive_avg_pool2d", "self output_size", adaptive_average<2>},
    {"adaptive_avg_pool3d _adaptive_avg_pool3d", "self output_size", adaptive_average<3>},
    {"adaptive_max_pool1d", "self output_size", adaptive_max<1>},
    {"adaptive_max_pool2d", "self output_size", adaptive_max<2>},
    {"adaptive_max_pool3d", "self output_size", adaptive_max<3>},
    {"avg_pool1d", kAverage, average_pool<1>},
    {"avg_pool2d", kAverage, average_pool<2>},
    {"avg_pool3d", kAverage, average_pool<3>},
    {"max_pool1d", kMax, max_pool<1>},
    {"max_pool1d_with_indices", kMax, max_pool_with_indices<1>},
    {"max_pool2d", kMax, max_pool<2>},
    {"max_pool2d_with_indices", kMax, max_pool_with_indices<2>},
    {"max_pool3d", kMax, max_pool<3>},
    {"max_pool3d_with_indices", kMax, max_pool_with_indices<3>},
    {"max_unpool2d", "self indices output_size", max_unpool<2>},
    {"max_unpool3d", "self indices output_size stride padding", max_unpool<3>},
};

}  // namespace

Mappings pooling_mappings() { return kMappings; }

}  // namespace thimble::torch
