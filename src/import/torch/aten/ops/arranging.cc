// Operators that join, repeat or rearrange whole tensors into a new one.
#include "import/common/arranging.h"
#include "import/common/channels_first.h"
#include "import/common/complex.h"
#include "import/common/matrices.h"
#include "import/common/shapes.h"
#include "import/common/slicing.h"
#include "import/torch/aten/operands.h"
#include "import/torch/aten/ops/mappings.h"
#include "ops/search.h"

namespace thimble::torch {
namespace {

// The tensors in their common type. Quantized ones take the first one's encoding.
Values alike(const Call& c, const Data& tensors) {
  expect(!tensors.empty(), "there are no tensors to join");
  const Encoding& first = c.b.encoding(tensors[0].value(c.scope));
  const Encoding encoding = first.is_quantized() ? first : common_type(c, tensors);
  Values parts;
  for (const Datum& tensor : tensors) parts.push_back(lower::cast(c.b, tensor.value(c.scope), encoding));
  return parts;
}

Value join(const Call& c, Values parts, int64_t axis) {
  // An empty vector may stand for an empty tensor of any shape.
  const Value first = parts[0];
  std::erase_if(parts, [&](Value part) { return c.b.info(part).dims == Dims{0}; });
  return parts.empty() ? first : c.b.concat(parts, c.axis(axis, parts[0]));
}

Value concatenate(Call& c) { return join(c, alike(c, c.listed("tensors")), c.integer("dim")); }

Value stack(Call& c) {
  const Values parts = alike(c, c.listed("tensors"));
  return lower::pack(c.b, parts, c.axis("dim", parts[0], 1));
}

Value join_raised(const Call& c, std::string_view raise, int axis) {
  Data raised;
  for (const Datum& tensor : c.listed("tensors")) raised.push_back(c.aten(raise, {tensor}));
  const Values parts = alike(c, raised);
  return join(c, parts, std::min(axis, c.b.rank(parts[0]) - 1));
}

Value repeat(Call& c) {
  Data counts = c.listed("repeats");
  const int rank = c.b.rank(c.self());
  if (std::ssize(counts) < rank) counts.insert(counts.begin(), rank - counts.size(), Datum::integer(1));
  return lower::tile(c.b, c.self().unsqueeze(iota(0, std::ssize(counts) - rank)), c.vector_of(counts));
}

// Each index i, counts[i] times.
Value repeated_places(const Call& c, Expr counts) {
  const Value ends = c.b.emit(Op::kScan, ScanAttrs{}, {counts, lower::index_scalar(c.b, 0)});
  const Expr places = c.expr(lower::count_up(c.b, counts.reduce_all(ReduceFn::kSum))).to(counts.type());
  return c.b.emit(Op::kSearchSorted, SearchSortedAttrs{.right = 1}, {ends, places});
}

Value repeat_each(Call& c) {
  Builder& b = c.b;
  const Expr x = c.has("dim") ? c.self() : c.self().flat();
  const int axis = c.has("dim") ? lower::positive_axis(b, x, c.axis("dim", x)) : 0;
  if (c["repeats"].is_tensor()) {
    return b.gather(x, repeated_places(c, c.expr(b.broadcast(c.value("repeats"), b.dim(x, axis)))), axis);
  }
  const Expr count = c.vector("repeats");
  const Value copies = b.broadcast(x.unsqueeze({axis + 1}), shape_with(c, x, axis + 1, axis + 1, count));
  return b.reshape(copies, shape_with(c, x, axis, axis + 1, count * x.size(axis)));
}

Value flip(const Call& c, const Dims& axes) {
  return c.b.info(c.self()).dims == Dims() ? c.self() : lower::reverse(c.b, c.self(), c.b.ints(axes));
}

Value rotate(Call& c) {
  const Dims plane = c.has("dims") ? c.axes("dims", c.self()) : Dims{0, 1};
  expect(plane.size() == 2 && plane[0] != plane[1], "a rotation needs two different dimensions");
  const int64_t turns = (c.integer("k") % 4 + 4) % 4;
  if (turns % 2 == 0) return turns == 0 ? c.self() : flip(c, plane);
  const Datum flipped = c.tensor(flip(c, {plane[turns == 1 ? 1 : 0]}));
  return c.aten("transpose", {flipped, Datum::integer(plane[0]), Datum::integer(plane[1])}).value(c.scope);
}

// As two slices, which move whole runs.
Value roll_axis(const Call& c, Value x, int axis, Expr shift) {
  Builder& b = c.b;
  const Expr size = c.expr(b.dim(x, axis)).to(kIndex);
  const Expr seam = size - shift % size.max(1);
  const auto part = [&](Value begin, Value end) {
    return b.emit(Op::kSlice, {}, {x, begin, end, Value::kAbsent, b.ints({axis})});
  };
  return b.concat({part(seam, size), part(b.ints({0}), seam)}, axis);
}

Value roll(Call& c) {
  const Data shifts = c.listed("shifts");
  const Dims axes = c.axes("dims", c.self());
  expect(shifts.size() == std::max<size_t>(axes.size(), 1), "each dimension to roll needs one shift");
  Value x = c.self();
  if (axes.empty()) return c.b.reshape(roll_axis(c, c.self().flat(), 0, c.vector("shifts")), c.b.shape(x));
  for (size_t index = 0; index < axes.size(); ++index)
    x = roll_axis(c, x, static_cast<int>(axes[index]), c.vector_of({shifts[index]}));
  return x;
}

template <bool kIsUpper>
Value triangle(Call& c) {
  return lower::triangle(c.b, c.self(), c.value("diagonal"), kIsUpper);
}

Value embed_diagonal(const Call& c, Value x) {
  return lower::matrix_diag(c.b, x, {c.integer("offset"), c.integer("offset")});
}

Datum diag_embed(Call& c) {
  return c.aten("movedim", {c.tensor(embed_diagonal(c, c.self())), Datum::integers({-2, -1}),
                            Datum::list({c["dim1"], c["dim2"]})});
}

Value diag(Call& c) {
  return c.b.rank(c.self()) == 1 ? embed_diagonal(c, c.self())
                                 : c.aten("diagonal", {c["self"], c["offset"]}).value(c.scope);
}

Value differences(Call& c) {
  Data parts = {c["prepend"], c["self"], c["append"]};
  std::erase(parts, Datum());
  Value x = join(c, alike(c, parts), c.integer("dim"));
  const int axis = c.axis("dim", x);
  expect(c.integer("n") >= 0 && c.integer("n") <= 1024, "an order of {} is out of range", c.integer("n"));
  for (int64_t order = 0; order < c.integer("n"); ++order) {
    x = c.b.binary(c.b.type(x) == DType::kBool ? BinaryFn::kXor : BinaryFn::kSubtract,
                   c.b.slice(x, axis, 1, Builder::kEnd), c.b.slice(x, axis, 0, -1));
  }
  return x;
}

Datum broadcast_together(const Call& c, const Values& all) {
  Data wide;
  const Value shape = broadcast_shape(c, all);
  for (const Value one : all) wide.push_back(c.tensor(c.b.broadcast(one, shape)));
  return Datum::list(std::move(wide));
}

Datum meshgrid(Call& c) {
  Values lines = c.values("tensors");
  const bool swaps = c.choice("indexing", {"ij", "xy"}) == 1 && lines.size() > 1;
  for (int64_t index = 0; index < std::ssize(lines); ++index) {
    const int64_t axis = swaps && index < 2 ? 1 - index : index;
    lines[index] = c.expr(lines[index]).flat().unsqueeze(iota(1, std::ssize(lines) - axis));
  }
  return broadcast_together(c, lines);
}

// The axes before the last three are all the batch.
template <Value (*kShuffle)(Builder&, Value, int64_t, bool)>
Value shuffle_pixels(Call& c) {
  Builder& b = c.b;
  const Expr x = c.self();
  require_rank(c, x, 3, kMaxRank);
  if (b.rank(x) == 4) return kShuffle(b, x, c.integer("factor"), true);
  const Value images = kShuffle(b, b.reshape(x, shape_with(c, x, 0, -3, b.ints({-1}))), c.integer("factor"), true);
  return b.reshape(images, shape_with(c, images, 0, 1, lower::dims_of(b, x, 0, -3)));
}

Value shuffle_channels(Call& c) {
  Builder& b = c.b;
  const Value x = lower::to_channels_last(b, c.self());
  const Value grouped = b.reshape(x, shape_with(c, x, -1, kMaxRank, b.ints({c.integer("groups"), -1})));
  return lower::to_channels_first(b, b.reshape(lower::move_axis(b, grouped, -1, -2), b.shape(x)));
}

constexpr Mapping kMappings[] = {
    {"broadcast_tensors", "tensors", [](Call& c) { return broadcast_together(c, c.values("tensors")); }},
    {"cat concat concatenate", "tensors dim=0", concatenate},
    {"channel_shuffle", "self groups", shuffle_channels},
    {"diag", "self offset=0", diag},
    {"diag_embed", "self offset=0 dim1=-2 dim2=-1", diag_embed},
    {"diff", "self n=1 dim=-1 prepend? append?", differences},
    {"dstack", "tensors", [](Call& c) { return join_raised(c, "atleast_3d", 2); }},
    {"flip", "self dims", [](Call& c) { return flip(c, c.axes("dims", c.self())); }},
    {"fliplr", "self", [](Call& c) { return flip(c, {1}); }},
    {"flipud", "self", [](Call& c) { return flip(c, {0}); }},
    {"hstack", "tensors", [](Call& c) { return join_raised(c, "atleast_1d", 1); }},
    {"meshgrid", "tensors indexing=ij", meshgrid},
    {"pixel_shuffle", "self factor", shuffle_pixels<lower::blocks_to_space>},
    {"pixel_unshuffle", "self factor", shuffle_pixels<lower::space_to_blocks>},
    {"repeat tile", "self repeats", repeat},
    {"repeat_interleave", "self repeats:it dim? output_size?", repeat_each},
    {"repeat_interleave", "repeats output_size?", [](Call& c) { return repeated_places(c, c.value("repeats")); }},
    {"roll", "self shifts dims?", roll},
    {"rot90", "self k=1 dims?", rotate},
    {"stack", "tensors dim=0", stack},
    {"tril", "self diagonal=0", triangle<false>},
    {"triu", "self diagonal=0", triangle<true>},
    {"vstack", "tensors", [](Call& c) { return join_raised(c, "atleast_2d", 0); }},
};

}  // namespace

Mappings arranging_mappings() { return kMappings; }

}  // namespace thimble::torch
