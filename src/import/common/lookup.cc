#include "import/common/lookup.h"

#include "import/common/expression.h"
#include "import/common/shapes.h"
#include "ops/search.h"

namespace thimble::lower {
namespace {

// An empty tensor has nothing to gather, so it is given one slice. A constant that has some stays as it is.
Value never_empty(Builder& b, Value x) {
  if (b.static_dim(x, 0) > 0) return x;
  const Value shape = b.concat({b.ints({1}), dims_of(b, x, 1)}, 0);
  return b.concat({x, b.broadcast(zero(b, b.encoding(x)), shape)}, 0);
}

struct Search {
  Value places;  // all within never_empty() of the sorted vector
  Value is_found;
};

Search search(Builder& b, Value sorted, Value keys) {
  const Expr count(b, b.reshape(b.dim(sorted, 0), Dims{}));
  const Expr less(b, b.emit(Op::kSearchSorted, SearchSortedAttrs{}, {sorted, keys}, DType::kInt32));
  const Expr places = less.min((count - 1).max(0));
  return {places, (less < count) & Expr(b, b.gather(never_empty(b, sorted), places)).equals(keys)};
}

}  // namespace

Value sorting_order(Builder& b, Value vector) {
  const AttrWords attrs = encode_attrs(TopKAttrs{.axis = 0, .least = 1});
  return b.emit_many(Op::kTopK, attrs, {vector, b.dim(vector, 0)}, {b.encoding(vector), DType::kInt32})[1];
}

Table make_table(Builder& b, Value keys, Value values) {
  const Value order = sorting_order(b, keys);
  const Value sorted = b.gather(keys, order);
  const Expr ends(b, b.emit(Op::kSearchSorted, SearchSortedAttrs{.right = 1}, {sorted, sorted}, DType::kInt32));
  const Value is_last = (ends - 1).equals(count_up(b, b.dim(keys, 0)));
  const Value kept = b.gather(order, b.reshape(b.emit(Op::kNonZero, {}, {is_last}, DType::kInt32), Dims{-1}));
  return {b.gather(keys, kept), b.gather(values, kept)};
}

Value look_up(Builder& b, const Table& table, Value keys, Value fallback) {
  const Search found = search(b, table.keys, keys);
  const Value values = b.gather(never_empty(b, table.values), found.places);
  const int value_rank = b.rank(table.values) - 1;
  return b.select(b.unsqueeze(found.is_found, iota(-value_rank, 0)), values, fallback);
}

Value is_among(Builder& b, Value sorted, Value keys) { return search(b, sorted, keys).is_found; }

}  // namespace thimble::lower
