// Views of part of a tensor.
#include "import/common/arranging.h"
#include "import/common/checks.h"
#include "import/common/matrices.h"
#include "import/common/shapes.h"
#include "import/torch/aten/operands.h"
#include "import/torch/aten/ops/mappings.h"
#include "import/torch/aten/ops/viewing.h"

namespace thimble::torch {
namespace {

// How many views one call may give.
constexpr int64_t kMostParts = 1 << 16;
constexpr const char* kOtherCount = "this size gives another number of parts than the model was made for";

bool is_whole(const Call& c) {
  const Datum& end = c["end"];
  return is_exactly(c["start"], 0) && is_exactly(c["step"], 1) &&
         (end.is_none() || (end.is_number() && end.is_known() && end.as_int() >= Builder::kEnd));
}

Value cut(const Call& c, Value x, int axis, Value start, Value end, Value step = Value::kAbsent) {
  return c.b.emit(Op::kSlice, {}, {x, start, end, step, c.b.ints({axis})});
}

Value end_of(const Call& c) { return c.has("end") ? Value(c.vector("end")) : c.b.ints({Builder::kEnd}); }

Value read_slice(Call& c, Value x) {
  const int axis = c.axis("dim", x);
  if (c.b.has_rank(x)) require_rank(c, x, 1, kMaxRank);
  if (is_whole(c)) return x;
  return cut(c, x, axis, c.vector("start"), end_of(c), is_exactly(c["step"], 1) ? Value::kAbsent : c.vector("step"));
}

// What lies before `start`, then the elements, then the rest.
Value splice(const Call& c, Value parent, int axis, Value start, Value elements) {
  Builder& b = c.b;
  const Value before = cut(c, parent, axis, b.ints({0}), start);
  const Value after = cut(c, parent, axis, b.add(b.dim(before, axis), b.dim(elements, axis)), b.ints({Builder::kEnd}));
  Values parts = {before, elements, after};
  std::erase_if(parts, [&](Value part) { return part != elements && b.static_dim(part, axis) == 0; });
  const Value whole = b.concat(parts, axis);
  if (b.has_rank(parent)) b.assume_dims(whole, *b.info(parent).dims);
  return whole;
}

Value write_slice(Call& c, Value parent, Value elements) {
  return is_whole(c) ? elements : splice(c, parent, c.axis("dim", parent), c.vector("start"), elements);
}

Datum slice(Call& c) {
  expect(!c["step"].is_known() || c.integer("step") > 0, "a slice's step must be positive");
  const Tensor view = view_of(c["self"].as_tensor(), c, read_slice, is_exactly(c["step"], 1) ? write_slice : nullptr);
  const int axis = c.axis("dim", c.self());
  const int64_t size = c.b.static_dim(view.read(c.scope), axis);
  const int64_t step = c["step"].is_known() ? c.integer("step") : 2;
  view.set_strides(is_whole(c) ? c["self"].as_tensor().strides()
                               : layout_of_self(c).sliced(axis, size, step).strides());
  return view;
}

Value read_select(Call& c, Value x) { return c.b.gather(x, c.vector("index").reshape({}), c.axis("dim", x)); }

Value write_select(Call& c, Value parent, Value elements) {
  const int axis = c.axis("dim", parent);
  return splice(c, parent, axis, c.vector("index"), c.b.unsqueeze(elements, {axis}));
}

Datum select(Call& c) {
  if (c.b.has_rank(c.self())) require_rank(c, c.self(), 1, kMaxRank);
  const Tensor view = view_of(c["self"].as_tensor(), c, read_select, write_select);
  const auto layout =
      layout_of_self(c).sliced(c.axis("dim", c.self()), 1, 1).reshaped(c.b.info(view.read(c.scope)).dims);
  if (layout) view.set_strides(layout->strides());
  return view;
}

Datum part(const Call& c, const Datum& start, const Datum& end) {
  return c.aten("slice", {c["self"], c["dim"], start, end});
}

Datum extent(const Call& c) { return c.size(c.self(), c.axis("dim", c.self())); }

Datum narrow(Call& c) {
  const Expr given = c.vector("start");
  const Expr start = given.where(given >= 0, given + extent(c).value(c.scope));
  return part(c, Datum::number(c.scope, start), Datum::number(c.scope, start + c.value("length")));
}

// The parts between each bound and the next.
Datum parts_between(const Call& c, const Data& bounds) {
  Data parts;
  for (size_t index = 1; index < bounds.size(); ++index) parts.push_back(part(c, bounds[index - 1], bounds[index]));
  return Datum::list(std::move(parts));
}

int64_t checked_count(int64_t count) {
  expect(count > 0 && count <= kMostParts, "a tensor cannot be split into {} parts", count);
  return count;
}

int64_t known_extent(const Call& c) {
  const Datum size = extent(c);
  if (!size.is_known()) throw Error(unsupported("the number of parts must be known before the model runs"));
  return size.as_int();
}

Datum equal_parts(const Call& c, const Datum& size, int64_t count) {
  const Expr whole = c.expr(extent(c).value(c.scope));
  const Expr before_last = c.expr(size.value(c.scope)) * static_cast<double>(count - 1);
  lower::require(c.b, ((before_last < whole) & (whole <= before_last + size.value(c.scope))) | whole.equals(0),
                 kOtherCount);
  Data bounds;
  for (int64_t index = 0; index <= checked_count(count); ++index)
    bounds.push_back(c.aten("mul", {size, Datum::integer(index)}));
  return parts_between(c, bounds);
}

// A reader that knows how many parts an open dimension gives says so in `parts`.
Datum split_by_size(Call& c) {
  if (c.has("parts")) return equal_parts(c, c["split_size"], c.integer("parts"));
  const int64_t whole = known_extent(c);
  const int64_t size = std::min(c.integer("split_size"), whole);
  expect(size > 0 || whole == 0, "parts must have a positive size");
  return equal_parts(c, Datum::integer(size), whole == 0 ? 1 : ceil_div(whole, size));
}

Datum split_by_sizes(Call& c) {
  Data bounds = {Datum::integer(0)};
  for (const Datum& size : c.listed("split_sizes")) {
    bounds.push_back(Datum::number(c.scope, c.expr(bounds.back().value(c.scope)) + size.value(c.scope)));
  }
  lower::require(c.b, c.expr(bounds.back().value(c.scope)).equals(extent(c).value(c.scope)),
                 "the sizes of the parts do not add up to the whole");
  return parts_between(c, bounds);
}

// Few elements may give fewer chunks than were asked for, and then an open dimension fails the run.
Datum chunk(Call& c) {
  const Datum whole = extent(c);
  int64_t count = checked_count(c.has("parts") ? c.integer("parts") : c.integer("chunks"));
  const Expr total = c.expr(whole.value(c.scope));
  const Expr size = (total + c.value("chunks") - 1) / c.value("chunks");
  const Datum each = Datum::number(c.scope, size);
  if (whole.is_known() && whole.as_int() > 0) count = ceil_div(whole.as_int(), each.as_int());

  return equal_parts(c, each, count);
}

Datum split_at(Call& c) {
  Data bounds = c.listed("indices");
  bounds.insert(bounds.begin(), Datum::integer(0));
  bounds.emplace_back();
  return parts_between(c, bounds);
}

// The first ones are longer by one, where they cannot be equal.
Datum split_into(Call& c) {
  const int64_t count = checked_count(c.integer("sections"));
  const Expr whole = c.expr(extent(c).value(c.scope));
  const Expr sections = c.value("sections");
  Data bounds;
  for (int64_t index = 0; index <= count; ++index) {
    const auto before = static_cast<double>(index);
    bounds.push_back(Datum::number(c.scope, whole / sections * before + (whole % sections).min(before)));
  }
  return parts_between(c, bounds);
}

Datum unbind(Call& c) {
  const int64_t count = c.has("parts") ? c.integer("parts") : known_extent(c);
  lower::require(c.b, c.expr(extent(c).value(c.scope)).equals(static_cast<double>(count)), kOtherCount);
  Data parts;
  for (int64_t index = 0; count != 0 && index < checked_count(count); ++index) {
    parts.push_back(c.aten("select", {c["self"], c["dim"], Datum::integer(index)}));
  }
  return Datum::list(std::move(parts));
}

Value read_diagonal(Call& c, Value x) {
  const Dims pair = {c.axis("dim1", x), c.axis("dim2", x)};
  expect(pair[0] != pair[1], "a diagonal needs two different dimensions");
  Dims order = iota(0, c.b.rank(x));
  std::erase_if(order, [&](int64_t axis) { return axis == pair[0] || axis == pair[1]; });
  order.insert(order.end(), pair.begin(), pair.end());
  return lower::matrix_diag_part(c.b, lower::permute(c.b, x, order), {c.integer("offset"), c.integer("offset")});
}

Value read_windows(Call& c, Value given) {
  const Expr x = with_an_axis(c, given);
  const int axis = lower::positive_axis(c.b, x, c.axis("dimension", x));
  const Expr size = c.vector("size");
  const Expr starts =
      c.expr(c.b.emit(Op::kRange, {}, {size.with(0), size.with(1) - size + x.size(axis), c.vector("step")}));
  const Value windows = c.b.gather(x, starts.column() + lower::count_up(c.b, size), axis);
  return x == given ? lower::move_axis(c.b, windows, axis + 1, -1) : c.expr(windows).flat();
}

template <ReadView kRead>
Datum scattered_view(Call& c) {
  return view_of(c["self"].as_tensor(), c, kRead);
}

constexpr Mapping kMappings[] = {
    {"chunk unsafe_chunk", "self chunks dim=0 parts?", chunk},
    {"diagonal", "self offset=0 dim1=0 dim2=1", scattered_view<read_diagonal>},
    {"diagonal_scatter", "self src offset? dim1? dim2?",
     [](Call& c) { return scatter_into_view(c, "diagonal", {c["offset"], c["dim1"], c["dim2"]}); }},
    {"narrow", "self dim start length", narrow},
    {"select", "self dim index", select},
    {"select_scatter", "self src dim index",
     [](Call& c) { return scatter_into_view(c, "select", {c["dim"], c["index"]}); }},
    {"slice", "self:t dim=0 start=0 end? step=1", slice},
    {"slice_scatter", "self src dim? start? end? step?",
     [](Call& c) { return scatter_into_view(c, "slice", {c["dim"], c["start"], c["end"], c["step"]}); }},
    {"split unsafe_split", "self:t split_size:i dim=0 parts?", split_by_size},
    {"split split_with_sizes", "self:t split_sizes:l dim=0 parts?", split_by_sizes},
    {"tensor_split", "self indices:l dim=0", split_at},
    {"tensor_split", "self sections:i dim=0", split_into},
    {"unbind", "self dim=0 parts?", unbind},
    {"unfold", "self dimension size step", scattered_view<read_windows>},
};

}  // namespace

Mappings splitting_mappings() { return kMappings; }

}  // namespace thimble::torch
