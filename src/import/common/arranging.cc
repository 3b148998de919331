#include "import/common/arranging.h"

#include "graph/known_elements.h"
#include "import/common/expression.h"
#include "import/common/shapes.h"
#include "ops/movement.h"

namespace thimble::lower {
namespace {

// Depth and space trade places by swapping the middle axes of [N, H, ., ., C].
Value swap_middle(Builder& b, Value x, const Values& before, const Values& after) {
  return b.reshape(b.transpose(b.reshape(x, b.concat(before, 0)), {0, 1, 3, 2, 4}), b.concat(after, 0));
}

Expr block_size(Builder& b, int64_t block) {
  expect(block > 0 && block < (1 << 15), "a block size of {} is out of range", block);
  return {b, b.ints({block})};
}

int64_t spatial_axes(const Builder& b, Value block) {
  const int64_t count = b.static_dim(block, 0);
  if (count < 0 || 2 * count + 2 > kMaxRank) throw Error(unsupported("a block must have a known length of at most 3"));
  return count;
}

// From [N, H / BH, BH, W / BW, BW, C] to [BH, BW, N, H / BH, W / BW, C].
Dims blocks_first(int64_t axes) {
  Dims order;
  for (int64_t axis = 0; axis < axes; ++axis) order.push_back(2 * axis + 2);
  order.push_back(0);
  for (int64_t axis = 0; axis <= axes; ++axis) order.push_back(2 * axis + 1);
  return order;
}

// Pads the axes after the first by the pairs in `amounts`.
Value pad_spatial(Builder& b, Value x, Expr amounts, int64_t axes) {
  const std::optional<Dims> known = b.known_ints(amounts);
  if (known == Dims(2 * axes)) return x;
  const Value rest = (Expr(b, index_vector(b, rank_of(b, x))) - static_cast<double>(axes + 1)) * 2;
  return b.emit(Op::kPad, PadAttrs{}, {x, pad_axis(b, amounts, 0, b.ints({2}), rest)});
}

}  // namespace

Value pack(Builder& b, const Values& parts, int axis) {
  const auto ranked = std::find_if(parts.begin(), parts.end(), [&](Value part) { return b.has_rank(part); });
  Values raised;
  for (const Value part : parts) {
    raised.push_back(b.unsqueeze(ranked != parts.end() ? with_rank(b, part, b.rank(*ranked)) : part, {axis}));
  }
  return b.concat(raised, axis);
}

Values unpack(Builder& b, Value x, int count, int axis) {
  Values parts = split(b, x, count, axis);
  for (Value& part : parts) part = b.squeeze(part, {axis});
  return parts;
}

Values split(Builder& b, Value x, int count, int axis, Value sizes) {
  expect(count >= 0 && count <= (1 << 20), "a tensor cannot be split into {} parts", count);
  if (count == 0) return {};
  return b.emit_many(Op::kSplit, encode_attrs(AxisAttrs{axis}), {x, sizes}, std::vector(count, b.encoding(x)));
}

Value tile(Builder& b, Value x, Value multiples) {
  const Value counts = index_vector(b, multiples);
  const int64_t rank = b.static_dim(counts, 0) >= 0 ? b.static_dim(counts, 0) : b.rank(x);
  expect(rank <= kMaxRank && (!b.has_rank(x) || b.rank(x) == rank), "{} multiples do not fit the input", rank);
  const Elements known = known_elements(b.graph(), counts);
  for (int axis = static_cast<int>(rank) - 1; axis >= 0; --axis) {
    if (known && (*known)[axis].number == 1) continue;
    const Value count = b.slice(counts, 0, axis, axis + 1);
    const Value later = b.ints(Dims(rank - axis - 1, 1));
    if (b.static_dim(x, axis) == 1) {
      x = b.broadcast(x, b.concat({count, later}, 0));
    } else {
      const Value copies = b.broadcast(b.unsqueeze(x, {axis}), b.concat({count, b.ints({1}), later}, 0));
      x = b.reshape(copies, b.multiply(b.shape(x), b.concat({b.ints(Dims(axis, 1)), count, later}, 0)));
    }
  }
  return x;
}

Value pad_axis(Builder& b, Value x, int axis, Value before, Value after, Value value) {
  const int64_t earlier = positive_axis(b, x, axis);
  const Value amounts = b.concat({b.ints(Dims(2 * earlier)), index_vector(b, before), index_vector(b, after),
                                  b.ints(Dims(2 * (b.rank(x) - earlier - 1)))},
                                 0);
  return b.emit(Op::kPad, PadAttrs{}, {x, amounts, value});
}

Value permute(Builder& b, Value x, const Dims& order) {
  return order == iota(0, std::ssize(order)) ? x : b.transpose(x, order);
}

Value move_axis(Builder& b, Value x, int from, int to) {
  Dims order = iota(0, b.rank(x));
  order.erase(order.begin() + positive_axis(b, x, from));
  order.insert(order.begin() + positive_axis(b, x, to), positive_axis(b, x, from));
  return permute(b, x, order);
}

Value depth_to_space(Builder& b, Value x, int64_t block) {
  const Expr size = block_size(b, block);
  const Value batch = b.dim(x, 0);
  const Expr height(b, b.dim(x, 1));
  const Expr width(b, b.dim(x, 2));
  const Expr run = Expr(b, b.dim(x, 3)) / size;
  return swap_middle(b, x, {batch, height, width, size, run}, {batch, height * size, width * size, run / size});
}

Value space_to_depth(Builder& b, Value x, int64_t block) {
  const Expr size = block_size(b, block);
  const Value batch = b.dim(x, 0);
  const Expr height = Expr(b, b.dim(x, 1)) / size;
  const Expr width = Expr(b, b.dim(x, 2)) / size;
  const Expr run = Expr(b, b.dim(x, 3)) * size;
  return swap_middle(b, x, {batch, height, size, width, run}, {batch, height, width, run * size});
}

Value space_to_batch(Builder& b, Value x, Value block, Value paddings) {
  const Expr sizes(b, index_vector(b, block));
  const int64_t axes = spatial_axes(b, sizes);
  const Value padded = pad_spatial(b, x, Expr(b, index_vector(b, paddings)), axes);
  const Expr batch(b, b.dim(x, 0));
  const Expr space = Expr(b, dims_of(b, padded, 1, axes + 1)) / sizes;
  const Value rest = dims_of(b, x, axes + 1);
  const Value pairs = b.reshape(pack(b, {space, sizes}, 1), Dims{-1});
  const Value blocks = b.reshape(padded, b.concat({batch, pairs, product_of(b, rest)}, 0));
  return b.reshape(b.transpose(blocks, blocks_first(axes)), b.concat({batch * product_of(b, sizes), space, rest}, 0));
}

Value batch_to_space(Builder& b, Value x, Value block, Value crops) {
  const Expr sizes(b, index_vector(b, block));
  const int64_t axes = spatial_axes(b, sizes);
  const Expr batch = Expr(b, b.dim(x, 0)) / product_of(b, sizes);
  const Expr space(b, dims_of(b, x, 1, axes + 1));
  const Value rest = dims_of(b, x, axes + 1);
  const Value blocks = b.reshape(x, b.concat({sizes, batch, space, product_of(b, rest)}, 0));
  const Value spread = b.transpose(blocks, inverse_order(blocks_first(axes)));
  const Value whole = b.reshape(spread, b.concat({batch, space * sizes, rest}, 0));
  return pad_spatial(b, whole, Expr(b, index_vector(b, crops)) * -1, axes);
}

}  // namespace thimble::lower
