// Operators that find elements by their order or their value.
#include "import/common/arranging.h"
#include "import/common/shapes.h"
#include "import/common/slicing.h"
#include "import/torch/aten/operands.h"
#include "import/torch/aten/ops/mappings.h"
#include "ops/movement.h"
#include "ops/search.h"

namespace thimble::torch {
namespace {

Value gather_along(const Call& c, Value x, Value places, int axis) {
  return c.b.emit(Op::kGatherElements, AxisAttrs{axis}, {x, places});
}

// The values and their places.
Values top(const Call& c, Value x, Value count, int axis, bool takes_least) {
  return c.b.emit_many(Op::kTopK, encode_attrs(TopKAttrs{axis, takes_least ? 1 : 0}), {x, count},
                       {c.b.encoding(x), kIndex});
}

Values sorted(const Call& c, Value x, int axis, bool descending = false) {
  return top(c, x, c.b.dim(x, axis), axis, !descending);
}

template <bool kIsLeast>
Value place_of_extreme(Call& c) {
  Expr x = c.has("dim") ? with_an_axis(c, c.self()) : c.self().flat();
  // In PyTorch, NaN wins.
  if (is_float(x.type())) x = x.unless(x.apply(UnaryFn::kIsNan), kIsLeast ? -HUGE_VAL : HUGE_VAL);
  const Value axis = lower::index_scalar(c.b, c.has("dim") ? c.axis("dim", x) : 0);
  const ArgReduceAttrs attrs = {.least = kIsLeast ? 1 : 0, .keep_dims = c.flag("keepdim") ? 1 : 0};
  const Value place = c.b.emit(Op::kArgReduce, attrs, {x, axis}, kIndex);
  if (!c.has("dim") && c.flag("keepdim")) return c.b.reshape(place, Dims(c.b.rank(c.self()), 1));
  return like_rank_zero(c, place, c.self());
}

template <bool kIsLeast>
Datum extreme_and_place(Call& c) {
  const Datum extreme = c.aten(kIsLeast ? "amin" : "amax", {c["self"], c["dim"], c["keepdim"]});
  return Datum::tuple({extreme, c.tensor(place_of_extreme<kIsLeast>(c))});
}

Datum like_self(const Call& c, const Values& both) {
  return c.tuple({like_rank_zero(c, both[0], c.self()), like_rank_zero(c, both[1], c.self())});
}

Datum top_k(Call& c) {
  const Expr x = with_an_axis(c, c.self());
  return like_self(c, top(c, x, c.vector("k"), c.axis("dim", x), !c.flag("largest")));
}

Datum sort(Call& c) {
  const Expr x = with_an_axis(c, c.self());
  return like_self(c, sorted(c, x, c.axis("dim", x), c.flag("descending")));
}

// The element that sorting would leave at an index, which is a scalar, and its place.
Values ranked(const Call& c, Value x, int axis, Value index) {
  Values both = sorted(c, x, axis);
  for (Value& one : both) one = c.b.gather(one, c.flag("keepdim") ? Value(c.expr(index).flat()) : index, axis);
  return both;
}

Datum kth_value(Call& c) {
  const Expr x = with_an_axis(c, c.self());
  return like_self(c, ranked(c, x, c.axis("dim", x), c.value("k") - 1));
}

// The lower of two in the middle, or NaN if there is one.
Values median_along(const Call& c, Expr x, int axis) {
  Values middle = ranked(c, x, axis, (x.size(axis) - 1) / 2);
  if (!is_float(x.type())) return middle;
  const Values last = ranked(c, x, axis, x.size(axis) - 1);
  const Value has_nan = c.b.unary(UnaryFn::kIsNan, last[0]);
  return {c.b.select(has_nan, last[0], middle[0]), c.b.select(has_nan, last[1], middle[1])};
}

Datum median(Call& c) {
  const Expr x = with_an_axis(c, c.self());
  return like_self(c, median_along(c, x, c.axis("dim", x)));
}

Value search_sorted(Call& c) {
  const DType type = common_type(c, {"boundaries", "self"});
  Value boundaries = c.value("boundaries", type);
  if (c.has("sorter")) boundaries = gather_along(c, boundaries, c.value("sorter"), -1);
  const bool is_right = c.flag("right") || (c.has("side") && c.choice("side", {"left", "right"}) == 1);
  return c.b.emit(Op::kSearchSorted, SearchSortedAttrs{is_right ? 1 : 0}, {boundaries, c.value("self", type)},
                  c.flag("out_int32") ? DType::kInt32 : kIndex);
}

Value nonzero(Call& c) { return c.b.emit(Op::kNonZero, {}, {c.self()}, kIndex); }

Datum nonzero_columns(Call& c) {
  const Expr x = with_an_axis(c, c.self());
  const Values columns = lower::unpack(c.b, c.b.emit(Op::kNonZero, {}, {x}, kIndex), c.b.rank(x), 1);
  return Datum::list(c.tuple(columns).items());
}

// The distinct values in order, which of them each element is, and how often each appears.
Datum unique(Call& c) {
  const Expr x = c.self();
  const Values found = c.b.emit_many(Op::kUnique, {}, {x.flat()}, {x.type(), kIndex, kIndex});
  const Values order = sorted(c, found[0], 0);
  const Value inverse = c.b.reshape(c.b.gather(sorted(c, order[1], 0)[1], found[1]), c.b.shape(x));
  const Value nothing = c.b.ints({}, kIndex);
  return c.tuple({order[0], c.flag("return_inverse") || c.flag("return_counts") ? inverse : nothing,
                  c.flag("return_counts") ? c.b.gather(found[2], order[1]) : nothing});
}

Value count_each(const Call& c, Value ids, Value weights, Value count) {
  return c.b.emit(Op::kSegmentReduce, SegmentReduceAttrs{}, {broadcast_like(c, weights, ids), ids, count});
}

Datum unique_consecutive(Call& c) {
  if (c.has("dim") && c.b.rank(c.self()) != 1) throw Error(unsupported("runs of whole slices are not supported"));
  const Expr x = c.self().flat();
  const Expr places = places_along(c, x, 0);
  const Expr starts = places.equals(0) | !x.equals(c.b.gather(x, places - 1));
  const Value values = c.b.emit(Op::kGatherNd, GatherNdAttrs{}, {x, c.b.emit(Op::kNonZero, {}, {starts}, kIndex)});
  const Expr run = c.expr(c.b.emit(Op::kScan, ScanAttrs{}, {starts.to(kIndex), lower::index_scalar(c.b, 0)})) - 1;
  const Value nothing = c.b.ints({}, kIndex);
  return c.tuple({values, c.flag("return_inverse") ? c.b.reshape(run, c.b.shape(c.self())) : nothing,
                  c.flag("return_counts") ? count_each(c, run, run.with(1), c.b.dim(values, 0)) : nothing});
}

Value bin_count(Call& c) {
  require_indices(c, c.self());
  const Expr ids = c.self().to(kIndex);
  const Expr count = c.expr(c.b.concat({ids + 1, c.vector("minlength")}, 0)).reduce_all(ReduceFn::kMax);
  if (!c.has("weights")) return count_each(c, ids, ids.with(1), count);
  const Expr weights = c.value("weights");
  return count_each(c, ids, weights.type() == DType::kFloat32 ? weights : weights.to(DType::kFloat64), count);
}

Value is_in(Call& c) {
  const DType type = common_type(c, {"elements", "test_elements"});
  const Expr matches = c.value("elements", type).column().equals(c.value("test_elements", type).flat());
  const Expr found = matches.reduce(ReduceFn::kMax, {-1});
  return c.flag("invert") ? !found : found;
}

constexpr Mapping kMappings[] = {
    {"argmax", "self dim? keepdim?", place_of_extreme<false>},
    {"argmin", "self dim? keepdim?", place_of_extreme<true>},
    {"argsort", "self dim=-1 descending? stable?", [](Call& c) { return sort(c).items()[1]; }},
    {"bincount", "self weights? minlength=0", bin_count},
    {"bucketize", "self boundaries out_int32? right?", search_sorted},
    {"isin", "elements test_elements assume_unique? invert?", is_in},
    {"kthvalue", "self k dim=-1 keepdim?", kth_value},
    {"max", "self dim:i keepdim?", extreme_and_place<false>},
    {"median", "self", [](Call& c) { return median_along(c, c.self().flat(), 0)[0]; }},
    {"median", "self dim keepdim?", median},
    {"min", "self dim:i keepdim?", extreme_and_place<true>},
    {"nonzero argwhere", "self", nonzero},
    {"nonzero_numpy where", "self", nonzero_columns},
    {"searchsorted", "boundaries self out_int32? right? side? sorter?", search_sorted},
    {"sort", "self:t dim=-1 descending? stable?", sort},
    {"topk", "self k dim=-1 largest=1 sorted?", top_k},
    {"_unique2", "self sorted? return_inverse? return_counts?", unique},
    {"unique_consecutive", "self return_inverse? return_counts? dim?", unique_consecutive},
};

}  // namespace

Mappings ordering_mappings() { return kMappings; }

}  // namespace thimble::torch
