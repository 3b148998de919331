#include "import/common/regions.h"

#include "import/common/checks.h"
#include "import/common/lists.h"
#include "import/common/sampling.h"
#include "import/common/shapes.h"
#include "import/common/subgraph.h"

namespace thimble::lower {
namespace {

// One region, in the body of the loop over them.
struct Region {
  // The images lie one above another, so that choosing one copies nothing.
  Expr rows;  // [N * H, W, C]
  Expr first_row;
  Expr size[2];  // the rest are for y and then x, in pixels
  Expr start[2];
  Expr end[2];
  int64_t bins[2];
};

// `pool` gives [height, width, C]. One region at a time needs little memory, and can have its own count of samples.
Value for_each_region(Builder& b, Value x, const Regions& regions, FunctionRef<Value(Builder&, const Region&)> pool) {
  expect(window_number(regions.height) > 0 && window_number(regions.width) > 0, "the output's size must be positive");
  const Expr images(b, to_channels_last(b, with_rank(b, x, 4)));
  const Value rows = b.reshape(images, b.concat({b.ints({-1}), dims_of(b, images, 2)}, 0));
  const Expr boxes = Expr(b, with_rank(b, regions.boxes, 2)).to(b.type(x)) * b.reshape(regions.spatial_scale, Dims{});
  const Expr chosen(b, b.cast(regions.images, DType::kInt32));
  require(b, (chosen >= 0) & (chosen < images.size(0)), "a region's image is out of range");
  const Value first_rows = chosen * images.size(1);
  const Value size = b.cast(dims_of(b, images, 1, 3), b.type(x));
  const Value shape = b.concat({b.ints({regions.height, regions.width}), b.dim(images, 3)}, 0);
  const Value list =
      repeat(b, boxes.size(0), {empty_list(b, shape)}, [&](Subgraph& body, Value index, const Values& done) {
        const auto own = [&](Value outer) { return Expr(body.b, body.capture(outer)); };
        const Expr box(body.b, body.b.gather(own(boxes), index));
        const Region region = {own(rows),
                               box.with(body.b.gather(own(first_rows), index)),
                               {own(size).at(0), own(size).at(1)},
                               {box.at(1), box.at(0)},
                               {box.at(3), box.at(2)},
                               {regions.height, regions.width}};
        return Values{write_list(body.b, {.grows = 1}, done[0], pool(body.b, region), index)};
      })[0];
  const Value pooled = read_list(b, ListPart::kSlices, b.type(x), list, Value::kAbsent, Value::kAbsent)[0];
  return to_channels_first(b, b.reshape(pooled, b.concat({b.dim(boxes, 0), shape}, 0)));
}

Expr float_count(Builder& b, Value count, DType type) {
  return Expr(b, count_up(b, b.cast(count, DType::kInt32))).to(type);
}

// Where a region is sampled on one axis.
struct Samples {
  Expr places[2];  // the pixels before and after each, as [bins, samples]
  Expr weights[2];
};

Samples sample_axis(Builder& b, const Region& region, int axis, const RoiAlign& how) {
  const Expr size = region.size[axis];
  const Expr length = region.end[axis] - region.start[axis];
  const Expr bin = (how.aligned ? length : length.max(1)) / region.bins[axis];
  const Expr count =
      how.sampling_ratio > 0 ? bin.with(window_number(how.sampling_ratio)) : bin.apply(UnaryFn::kCeil).max(0);
  const Expr starts = float_count(b, index_scalar(b, region.bins[axis]), bin.type()) * bin +
                      (region.start[axis] - (how.aligned ? 0.5 : 0));
  const Expr position = starts.column() + (float_count(b, count, bin.type()) + 0.5) * bin / count;
  const Expr inside = position.max(0).min(size - 1);
  const Expr low = inside.apply(UnaryFn::kFloor);
  const Expr counts = (position >= -1) & (position <= size);
  return {{low.to(DType::kInt32), (low + 1).min(size - 1).to(DType::kInt32)},
          {(low + 1 - inside).where(counts, 0), (inside - low).where(counts, 0)}};
}

// The pixels at rows [height, A] and columns [width, B], as [height, A, width, B, C].
Expr pixels_at(Builder& b, const Region& region, Expr rows, Expr columns) {
  const Value pixels = b.reshape(region.rows, b.concat({b.ints({-1}), b.dim(region.rows, 2)}, 0));
  return {b, b.gather(pixels, ((rows + region.first_row) * region.rows.size(1)).unsqueeze({2, 3}) + columns)};
}

}  // namespace

Value roi_align(Builder& b, Value x, const Regions& regions, const RoiAlign& how) {
  return for_each_region(b, x, regions, [&](Builder& body, const Region& region) -> Value {
    const Samples y = sample_axis(body, region, 0, how);
    const Samples across = sample_axis(body, region, 1, how);
    Value combined = Value::kAbsent;
    for (int corner = 0; corner < 4; ++corner) {
      const Expr weights = (y.weights[corner / 2].unsqueeze({2, 3}) * across.weights[corner % 2]).column();
      const Expr term = pixels_at(body, region, y.places[corner / 2], across.places[corner % 2]) * weights;
      combined = corner == 0 ? term : term.apply(how.takes_maximum ? BinaryFn::kMaximum : BinaryFn::kAdd, combined);
    }
    const Expr samples = y.places[0].size(1) * across.places[0].size(1);
    const Expr pooled = Expr(body, combined).reduce(how.takes_maximum ? ReduceFn::kMax : ReduceFn::kSum, {1, 3});
    return how.takes_maximum ? pooled.where(samples > 0, 0) : pooled / samples.max(1).to(pooled.type());
  });
}

Value roi_pool(Builder& b, Value x, const Regions& regions) {
  return for_each_region(b, x, regions, [&](Builder& body, const Region& region) -> Value {
    std::vector<Expr> places;
    std::vector<Expr> has_pixels;
    for (int axis = 0; axis < 2; ++axis) {
      const Expr size = region.size[axis];
      const Expr start = region.start[axis].apply(UnaryFn::kRoundAway);
      const Expr bin = (region.end[axis].apply(UnaryFn::kRoundAway) - start + 1).max(1) / region.bins[axis];
      const Expr index = float_count(body, index_scalar(body, region.bins[axis]), bin.type()).column();
      const Expr first = ((index * bin).apply(UnaryFn::kFloor) + start).max(0).min(size);
      const Expr end = (((index + 1) * bin).apply(UnaryFn::kCeil) + start).max(0).min(size);
      const Expr steps = float_count(body, (end - first).reduce_all(ReduceFn::kMax).max(1), bin.type());
      places.push_back((first + steps).min(end - 1).max(0).to(DType::kInt32));
      has_pixels.push_back(first < end);
    }
    return pixels_at(body, region, places[0], places[1])
        .reduce(ReduceFn::kMax, {1, 3})
        .where(has_pixels[0].column() & has_pixels[1], 0);
  });
}

Value deformable_convolution(Builder& b, Value x, Value filter, Value offsets, Value mask, Value bias,
                             const SpatialWindow& window, int64_t groups, int64_t offset_groups) {
  const int axes = b.rank(filter) - 2;
  expect(axes >= 1 && axes <= 3 && window_number(offset_groups) > 0,
         "there must be 1 to 3 spatial axes, and a group of offsets");
  const Value batch = b.dim(with_rank(b, x, axes + 2), 0);
  const Value parts = Expr(b, batch) * offset_groups;
  const Value taps = dims_of(b, filter, 2);
  const Value size = dims_of(b, with_rank(b, offsets, axes + 2), 2);
  const Value grid = b.concat({product_of(b, taps), product_of(b, size)}, 0);
  const Expr moves(b,
                   b.reshape(offsets, b.concat({parts, product_of(b, taps), b.ints({axes}), product_of(b, size)}, 0)));
  const auto by_part = [&](Value values) { return b.reshape(values, b.concat({parts, product_of(b, grid)}, 0)); };

  Values positions;
  for (int index = 0; index < axes; ++index) {
    const WindowAxis axis = window.axis(static_cast<size_t>(index), static_cast<size_t>(axes));
    const auto coordinates = [&](Value shape) {
      const Value line = b.unsqueeze(count_up(b, Expr(b, shape).at(index)), iota(1, axes - index));
      return Expr(b, b.broadcast(line, shape)).flat().to(moves.type());
    };
    positions.push_back(by_part(moves.at(index, 2) + (coordinates(taps).column() * axis.dilation +
                                                      coordinates(size) * axis.stride - axis.pad_before)));
  }
  const Value images = b.reshape(x, b.concat({parts, Expr(b, b.dim(x, 1)) / offset_groups, dims_of(b, x, 2)}, 0));
  Expr samples(b, sample_points(b, to_channels_last(b, images), positions, ResizeMode::kBilinear, GridPadding::kZeros));
  if (mask != Value::kAbsent) samples = samples * Expr(b, by_part(mask)).column();

  // With the taps as rows and the outputs as columns, what is left is an ordinary convolution.
  const Value columns = b.reshape(to_channels_first(b, samples), b.concat({batch, b.dim(x, 1), grid}, 0));
  const Value weights = b.reshape(filter, b.concat({dims_of(b, filter, 0, 2), product_of(b, taps), b.ints({1})}, 0));
  return b.reshape(convolution(b, columns, weights, bias, {}, groups), b.concat({batch, b.dim(filter, 0), size}, 0));
}

}  // namespace thimble::lower
