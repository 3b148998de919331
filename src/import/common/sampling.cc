#include "import/common/sampling.h"

#include "import/common/arranging.h"
#include "import/common/shapes.h"
#include "ops/matmul.h"
#include "ops/movement.h"

namespace thimble::lower {
namespace {

struct Tap {
  Expr place;
  Expr weight;
};

Expr reflected(Expr place, Expr length, bool align_corners) {
  const Expr period = (length * 2 - (align_corners ? 2 : 0)).max(1);
  const Expr phase = place % period;
  return phase.where(phase < length, period - phase - (align_corners ? 0 : 1));
}

// The pixels on one axis that positions draw on, all inside the image.
std::vector<Tap> taps_around(Expr position, Expr length, ResizeMode mode, GridPadding padding, bool align_corners) {
  const bool is_nearest = mode == ResizeMode::kNearest;
  const int reach = mode == ResizeMode::kBicubic ? 2 : 1;
  const Expr base = position.apply(is_nearest ? UnaryFn::kRound : UnaryFn::kFloor);
  std::vector<Tap> taps;
  for (int offset = 1 - reach; offset <= (is_nearest ? 0 : reach); ++offset) {
    Expr place = base + offset;
    Expr weight = is_nearest ? position.with(1) : filter_weight(mode, -0.75F, position - place);
    if (padding == GridPadding::kZeros) weight = weight.where((place >= 0) & (place < length), 0);
    if (padding == GridPadding::kReflection) place = reflected(place, length, align_corners);
    taps.push_back({place.min(length - 1).max(0).to(DType::kInt32), weight});
  }
  return taps;
}

// From -1 to 1 along an axis, to pixels.
Expr to_pixels(Expr coordinate, Expr length, bool align_corners) {
  return align_corners ? (coordinate + 1) / 2 * (length - 1) : ((coordinate + 1) * length - 1) / 2;
}

}  // namespace

Expr filter_weight(ResizeMode mode, float cubic_coefficient, Expr distance) {
  const Expr d = distance.apply(UnaryFn::kAbs);
  if (mode == ResizeMode::kBilinear) return (d.with(1) - d).max(0);
  const double a = cubic_coefficient;
  const Expr inner = (d * (a + 2) - (a + 3)) * d * d + 1;
  const Expr outer = (((d - 5) * d + 8) * d - 4) * a;
  return inner.where(d <= 1, outer.where(d < 2, 0));
}

Value sample_points(Builder& b, Value x, const Values& positions, ResizeMode mode, GridPadding padding,
                    bool align_corners) {
  expect(!positions.empty(), "there must be a spatial axis");
  if (positions.size() > 3) throw Error(unsupported("{} spatial axes are past the limit of 3", positions.size()));
  std::vector<Tap> corners;
  for (int axis = 0; axis < std::ssize(positions); ++axis) {
    const Expr position(b, positions[axis]);
    const Expr length = Expr(b, x).size(axis + 1);
    const std::vector<Tap> taps = taps_around(position, length.to(position.type()), mode, padding, align_corners);
    const std::vector<Tap> earlier = std::exchange(corners, axis == 0 ? taps : std::vector<Tap>());
    for (const Tap& corner : earlier) {
      for (const Tap& tap : taps) corners.push_back({corner.place * length + tap.place, corner.weight * tap.weight});
    }
  }
  const Value pixels = b.reshape(x, b.concat({b.dim(x, 0), product_of(b, dims_of(b, x, 1, -1)), b.dim(x, -1)}, 0));
  Value sum = Value::kAbsent;
  for (const Tap& corner : corners) {
    const Value values = b.emit(Op::kGather, GatherAttrs{.axis = 1, .batch_dims = 1}, {pixels, corner.place});
    const Value term = b.multiply(values, corner.weight.column());
    sum = sum == Value::kAbsent ? term : b.add(sum, term);
  }
  return sum;
}

Value grid_sample(Builder& b, Value x, Value grid, ResizeMode mode, GridPadding padding, bool align_corners) {
  const int axes = b.rank(b.has_rank(x) ? x : grid) - 2;
  const Value images = to_channels_last(b, with_rank(b, x, axes + 2));
  const Value size = dims_of(b, with_rank(b, grid, axes + 2), 1, -1);
  const Expr points(b, b.reshape(grid, b.concat({b.dim(grid, 0), product_of(b, size), b.ints({axes})}, 0)));
  Values positions;
  for (int axis = 0; axis < axes; ++axis) {
    positions.push_back(
        to_pixels(points.at(axes - 1 - axis, 2), Expr(b, images).size(axis + 1).to(points.type()), align_corners));
  }
  const Value values = sample_points(b, images, positions, mode, padding, align_corners);
  return to_channels_first(b, b.reshape(values, b.concat({b.dim(images, 0), size, b.dim(images, -1)}, 0)));
}

Value affine_grid(Builder& b, Value theta, Value shape, bool align_corners) {
  const Value whole = index_vector(b, shape);
  const int64_t axes = b.static_dim(whole, 0) >= 0 ? b.static_dim(whole, 0) - 2 : b.static_dim(theta, 1);
  expect(axes == 2 || axes == 3, "a grid must be known to have 2 or 3 axes");
  const Value size = b.slice(whole, 0, 2, axes + 2);
  Values columns = {b.broadcast(scalar_like(b, theta, 1), size)};
  for (int axis = 0; axis < axes; ++axis) {
    const Expr length = Expr(b, size).at(axis);
    const Expr count = length.to(b.type(theta));
    const Expr steps = Expr(b, count_up(b, length)).to(count.type()) * 2 + 1 - count;
    const Expr line = steps / (align_corners ? (count - 1).max(1) : count);
    columns.insert(columns.begin(), b.broadcast(line.unsqueeze(iota(1, axes - axis)), size));
  }
  const Value points = b.reshape(pack(b, columns, -1), Dims{-1, axes + 1});
  const Value moved = b.emit(Op::kMatMul, MatMulAttrs{.transpose_b = 1}, {points, theta});
  return b.reshape(moved, b.concat({b.dim(theta, 0), size, b.ints({axes})}, 0));
}

}  // namespace thimble::lower
