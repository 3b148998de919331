// Views that reshape, permute or repeat all of a tensor, and conversions that may give the tensor itself.
#include "import/common/arranging.h"
#include "import/common/shapes.h"
#include "import/torch/aten/operands.h"
#include "import/torch/aten/ops/mappings.h"
#include "import/torch/aten/ops/viewing.h"

namespace thimble::torch {
namespace {

Datum itself(Call& c) { return c["self"]; }

// Shares the elements, but is another tensor.
Datum alias(Call& c) {
  const Tensor& self = c["self"].as_tensor();
  return self.view({[](Scope&, Value x) { return x; }, [](Scope&, Value, Value x) { return x; }, self.strides()});
}

Value copy(Call& c) { return c.self(); }

// Whether PyTorch would copy `self` to give it the c10::MemoryFormat that is asked for.
bool changes_format(const Call& c) {
  constexpr int64_t kInOrder = 0;
  constexpr int64_t kAsItIs = 1;
  const int64_t format = c.has("memory_format") ? c.integer("memory_format") : kAsItIs;
  return format == kInOrder ? c["self"].as_tensor().strides().has_value() : format != kAsItIs;
}

Datum contiguous(Call& c) { return changes_format(c) ? c.tensor(c.self()) : c["self"]; }

Datum convert(Call& c) {
  const Encoding& from = c.b.encoding(c.self());
  const DType type = c.has("other") ? c.value("other").type() : c.dtype(from.type);
  if (type == from.type) return c.flag("copy") || changes_format(c) ? c.tensor(c.self()) : c["self"];
  return c.tensor(c.value("self", type));
}

Value restore_shape(Call& c, Value parent, Value elements) { return c.b.reshape(elements, c.b.shape(parent)); }

enum class Sharing { kAlways, kIfStridesAllow };

template <ReadView kRead, Sharing kSharing = Sharing::kAlways>
Datum reshaping(Call& c) {
  const Tensor view = view_of(c["self"].as_tensor(), c, kRead, restore_shape);
  const Value elements = view.read(c.scope);
  const bool flattens = c.has("start_dim") && c.b.has_rank(c.self());
  const std::optional<MemoryLayout> layout =
      flattens ? layout_of_self(c).flattened(c.axis("start_dim", c.self()), c.axis("end_dim", c.self()))
               : layout_of_self(c).reshaped(c.b.info(elements).dims);
  if (!layout && kSharing == Sharing::kIfStridesAllow) {
    const Tensor copy(c.scope, elements);
    if (!flattens && !layout_of_self(c).can_follow(c.b.info(elements).dims)) {
      copy.storage()->twins.push_back(view.storage());
      view.storage()->twins.push_back(copy.storage());
    }
    return copy;
  }
  if (layout) view.set_strides(layout->strides());
  return view;
}

Value to_size(Call& c, Value x) { return c.b.reshape(x, c.vector(c.has("size") ? "size" : "shape")); }

Value to_other(Call& c, Value x) { return c.b.reshape(x, c.b.shape(c.value("other"))); }

Value flatten(Call& c, Value x) {
  const int first = c.axis("start_dim", x);
  if (first == 0 && c.integer("end_dim") == -1) return c.expr(x).flat();
  const int last = lower::positive_axis(c.b, with_an_axis(c, x), c.axis("end_dim", x)) + 1;
  expect(first < last, "the first dimension to flatten comes after the last");
  return c.b.reshape(x, shape_with(c, x, first, last, lower::product_of(c.b, lower::dims_of(c.b, x, first, last))));
}

Value unflatten(Call& c, Value x) {
  const int axis = lower::positive_axis(c.b, x, c.axis("dim", x));
  return c.b.reshape(x, shape_with(c, x, axis, axis + 1, c.vector("sizes")));
}

// Where an open dimension might be 1, so is the rank open.
Value squeeze(Call& c, Value x) {
  Builder& b = c.b;
  if (!c.has("dim")) return b.emit(Op::kSqueeze, {}, {x});
  if (b.info(x).dims == Dims()) return x;
  Dims ones;
  Dims open;
  for (const int64_t axis : c.axes("dim", x)) {
    const int64_t size = b.static_dim(x, static_cast<int>(axis));
    if (size == 1 || size == kUnknownDim) (size == 1 ? ones : open).push_back(axis);
  }
  if (open.empty()) return b.squeeze(x, ones);
  open.insert(open.end(), ones.begin(), ones.end());
  const Value is_one = c.expr(b.gather(b.shape(x), b.ints(open))).equals(1);
  const Value axes = b.gather(b.ints(open), c.expr(b.emit(Op::kNonZero, {}, {is_one}, kIndex)).flat());
  return b.emit(Op::kSqueeze, {}, {x, axes});
}

Value unsqueeze(Call& c, Value x) { return c.b.unsqueeze(x, {c.axis("dim", x, 1)}); }

template <int kRank>
Value at_least(Call& c, Value x) {
  const int rank = c.b.rank(x);
  if (kRank == 3 && rank > 0 && rank < 3) return c.b.unsqueeze(x, rank == 1 ? Dims{0, 2} : Dims{2});
  return c.b.unsqueeze(x, iota(0, kRank - rank));
}

// The bytes of the last axis, as another type.
Value bytes_as(const Call& c, Value x, DType type) {
  const auto ratio = static_cast<int64_t>(element_size(type) / element_size(c.b.type(x)));
  const int rank = ratio == 1 ? 0 : c.b.rank(x);
  if (ratio > 1) x = c.b.reshape(x, shape_with(c, x, rank - 1, rank, c.b.ints({-1, ratio})));
  x = c.b.emit(Op::kBitcast, {}, {x}, type);
  return ratio == 0 ? c.b.reshape(x, shape_with(c, x, rank - 1, rank + 1, c.b.ints({-1}))) : x;
}

Datum view_as_type(Call& c) {
  const Tensor view = view_of(
      c["self"].as_tensor(), c, [](Call& again, Value x) { return bytes_as(again, x, again.dtype({})); },
      [](Call& again, Value parent, Value elements) { return bytes_as(again, elements, again.b.type(parent)); });
  view.set_strides(c["self"].as_tensor().strides());
  return view;
}

template <Dims (*kOrder)(const Call&, Value)>
Datum permuting(Call& c) {
  const Tensor view = view_of(
      c["self"].as_tensor(), c, [](Call& again, Value x) { return lower::permute(again.b, x, kOrder(again, x)); },
      [](Call& again, Value parent, Value elements) {
        return lower::permute(again.b, elements, inverse_order(kOrder(again, parent)));
      });
  view.set_strides(layout_of_self(c).permuted(kOrder(c, c.self())).strides());
  return view;
}

Dims listed_order(const Call& c, Value x) {
  Dims order = c.integers("dims");
  const Dims all = iota(0, c.b.has_rank(x) ? c.b.rank(x) : std::ssize(order));
  for (int64_t& axis : order) axis += axis < 0 ? std::ssize(all) : 0;
  expect(std::is_permutation(order.begin(), order.end(), all.begin(), all.end()),
         "the order of a tensor's {} dimensions must name each once", all.size());
  return order;
}

Dims swapped(const Call& c, Value x, int64_t one, int64_t other) {
  Dims order = iota(0, c.b.rank(x));
  if (!order.empty()) std::swap(order[c.axis(one, x)], order[c.axis(other, x)]);
  return order;
}

Dims swapped_order(const Call& c, Value x) { return swapped(c, x, c.integer("dim0"), c.integer("dim1")); }

Dims matrix_order(const Call& c, Value x) { return swapped(c, x, -2, -1); }

Dims reversed_order(const Call& c, Value x) {
  const Dims order = iota(0, c.b.rank(x));
  return {order.rbegin(), order.rend()};
}

Dims moved_order(const Call& c, Value x) {
  const Dims sources = c.axes("source", x);
  const Dims targets = c.axes("destination", x);
  expect(sources.size() == targets.size(), "each dimension to move needs one place");
  Dims rest = iota(0, c.b.rank(x));
  Dims order(rest.size(), kUnknownDim);
  for (size_t index = 0; index < sources.size() && !order.empty(); ++index) {
    expect(std::erase(rest, sources[index]) == 1 && order[targets[index]] == kUnknownDim, "a dimension is named twice");
    order[targets[index]] = sources[index];
  }
  for (const int64_t axis : rest) *std::find(order.begin(), order.end(), kUnknownDim) = axis;
  return order;
}

Value expand(Call& c, Value x) {
  Data sizes = c.listed("size");
  for (Datum& size : sizes) size = is_exactly(size, -1) ? Datum::integer(1) : size;
  const Value shape = c.has("other") ? c.b.shape(c.value("other")) : Value(c.vector_of(sizes));
  const Value wide = c.b.broadcast(x, shape);
  return c.b.info(x).has_static_shape() && c.b.info(wide).dims == c.b.info(x).dims ? x : wide;
}

Datum expanding(Call& c) {
  const Tensor view = view_of(c["self"].as_tensor(), c, expand);
  if (view.read(c.scope) == c.self()) view.set_strides(c["self"].as_tensor().strides());
  return view;
}

// The tensor's elements as they lie in memory, and then those that the strides pick.
Value pick_by_strides(Call& c, Value x) {
  const Data sizes = c.listed("size");
  const Data strides = c.listed("stride");
  expect(sizes.size() == strides.size() && sizes.size() <= kMaxRank, "each size needs one stride");
  Expr places = c.has("storage_offset") ? c.value("storage_offset") : c.expr(c.b.scalar(0, kIndex));
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    places = places.column() +
             c.expr(lower::count_up(c.b, c.vector_of({sizes[axis]}))).to(kIndex) * strides[axis].value(c.scope);
  }
  return c.b.gather(c.expr(x).flat(), places);
}

Datum as_strided(Call& c) {
  // An offset counts from the start of the storage.
  const Tensor from = c.has("storage_offset") ? c["self"].as_tensor().base() : c["self"].as_tensor();
  const std::optional<Dims> order = MemoryLayout(c.b.info(from.read(c.scope)).dims, from.strides()).dense_order();
  if (!order) throw Error(unsupported("as_strided is not supported on a view with gaps"));
  return view_of(c.aten("permute", {from, Datum::integers(*order)}).as_tensor(), c, pick_by_strides);
}

// What is added is not defined, so it is zeros.
Datum resize(Call& c) {
  const Tensor& self = c["self"].as_tensor();
  if (self.is_view()) throw Error(unsupported("a view cannot be resized"));
  const Expr flat = c.self().flat();
  const Expr added = c.expr(lower::product_of(c.b, c.vector("size"))) - flat.size(0);
  self.write(c.scope, to_size(c, lower::pad_axis(c.b, flat, 0, c.b.ints({0}), added)));
  return self;
}

constexpr Sharing kMayCopy = Sharing::kIfStridesAllow;

constexpr Mapping kMappings[] = {
    {"alias", "self", alias},
    {"as_strided", "self size stride storage_offset?", as_strided},
    {"as_strided_scatter", "self src size stride storage_offset?",
     [](Call& c) { return scatter_into_view(c, "as_strided", {c["size"], c["stride"], c["storage_offset"]}); }},
    {"atleast_1d", "self:t", reshaping<at_least<1>>},
    {"atleast_2d", "self:t", reshaping<at_least<2>>},
    {"atleast_3d", "self:t", reshaping<at_least<3>>},
    {"clone", "self", copy},
    {"contiguous", "self memory_format=0", contiguous},
    {"cpu lift_fresh positive resolve_conj resolve_neg", "self", itself},
    {"detach", "self", [](Call& c) { return c["self"].as_tensor().wraps_number() ? alias(c) : c["self"]; }},
    {"expand broadcast_to", "self size implicit?", expanding},
    {"expand_as", "self other", expanding},
    {"flatten ravel", "self start_dim=0 end_dim=-1", reshaping<flatten, kMayCopy>},
    {"movedim moveaxis", "self source destination", permuting<moved_order>},
    {"mT", "self", permuting<matrix_order>},
    {"permute", "self dims", permuting<listed_order>},
    {"requires_grad_", "self ...", itself},
    {"reshape", "self shape", reshaping<to_size, kMayCopy>},
    {"reshape_as", "self other", reshaping<to_other, kMayCopy>},
    {"resize_", "self size", resize},
    {"squeeze", "self dim?", reshaping<squeeze>},
    {"t numpy_T", "self", permuting<reversed_order>},
    {"to", "self other:t non_blocking? copy? memory_format?", convert},
    {"to", "self dtype:i? non_blocking:b? copy:b? memory_format?", convert},
    {"to", "self device? dtype:i? non_blocking? copy? memory_format?", convert},
    {"_to_copy", "self dtype? copy=1", convert},
    {"transpose swapaxes swapdims", "self dim0 dim1", permuting<swapped_order>},
    {"type_as", "self other", convert},
    {"unflatten", "self dim sizes", reshaping<unflatten>},
    {"unsqueeze", "self dim", reshaping<unsqueeze>},
    {"view", "self dtype:i", view_as_type},
    {"view _unsafe_view", "self size", reshaping<to_size>},
    {"view_as", "self other", reshaping<to_other>},
};

}  // namespace

Mappings view_mappings() { return kMappings; }

}  // namespace thimble::torch
