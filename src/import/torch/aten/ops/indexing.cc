// Reading and writing elements by tensors of indices.
#include "import/common/arranging.h"
#include "import/common/checks.h"
#include "import/common/shapes.h"
#include "import/common/slicing.h"
#include "import/torch/aten/operands.h"
#include "import/torch/aten/ops/mappings.h"
#include "ops/movement.h"
#include "ops/search.h"

namespace thimble::torch {
namespace {

// x[indices], where each index is None, integers or a mask.
class AdvancedIndex {
 public:
  AdvancedIndex(const Call& c, Value x) : c_(c), b_(c.b) {
    int axis = 0;
    for (const Datum& index : c.listed("indices")) axis += index.is_none() ? 1 : add(index.value(c.scope), x, axis);
    expect(!indices_.empty() && axis <= b_.rank(x), "{} indices do not fit {} dimensions", axis, b_.rank(x));
    const bool are_adjacent = order_.back() - order_.front() + 1 == std::ssize(order_);
    leading_ = are_adjacent ? order_.front() : 0;
    for (axis = 0; axis < b_.rank(x); ++axis) {
      if (std::count(order_.begin(), order_.end(), axis) == 0) order_.push_back(axis);
    }
  }

  Value read(Value x) const {
    if (indices_.size() == 1) return b_.gather(x, indices_[0], static_cast<int>(order_[0]));
    const Value picked = b_.emit(Op::kGatherNd, GatherNdAttrs{}, {lower::permute(b_, x, order_), coordinates()});
    return lower::permute(b_, picked, inverse_order(indexed_first()));
  }

  Value write(Value x, Value values, ScatterFn function) const {
    const Dims order = indexed_first();
    const int64_t extra = b_.rank(values) - std::ssize(order);
    values = b_.unsqueeze(b_.squeeze(values, iota(0, extra)), iota(0, -extra));
    const Value changed = b_.emit(Op::kScatterNd, ScatterAttrs{function},
                                  {lower::permute(b_, x, order_), coordinates(), lower::permute(b_, values, order)});
    return lower::permute(b_, changed, inverse_order(order_));
  }

 private:
  // Gives the number of axes that the index takes.
  int add(Value index, Value x, int axis) {
    Values columns = {index};
    if (b_.type(index) == DType::kBool || b_.type(index) == DType::kUInt8) {
      if (b_.rank(index) == 0) throw Error(unsupported("a mask of no dimensions is not supported as an index"));
      const Value covered = lower::dims_of(b_, x, axis, axis + b_.rank(index));
      lower::require(b_, c_.expr(b_.shape(index)).equals(covered), "a mask's shape is not the tensor's");
      columns = lower::unpack(b_, b_.emit(Op::kNonZero, {}, {index}, kIndex), b_.rank(index), 1);
    }
    for (const Value column : columns) {
      require_indices(c_, column);
      indices_.push_back(column);
      order_.push_back(axis++);
    }
    return static_cast<int>(columns.size());
  }

  Value coordinates() const {
    Values columns;
    const Value shape = broadcast_shape(c_, indices_);
    for (const Value index : indices_) columns.push_back(b_.broadcast(b_.cast(index, kIndex), shape));
    return lower::pack(b_, columns, -1);
  }

  // The result's axes, with those of the indices first. PyTorch leaves them in place if the indices are adjacent.
  Dims indexed_first() const {
    int64_t rank = 0;
    for (const Value index : indices_) rank = std::max<int64_t>(rank, b_.rank(index));
    Dims order = iota(0, rank + std::ssize(order_) - std::ssize(indices_));
    std::rotate(order.begin(), order.begin() + leading_, order.begin() + leading_ + rank);
    return order;
  }

  const Call& c_;
  Builder& b_;
  Values indices_;
  Dims order_;  // x's axes, with the indexed ones first
  int64_t leading_ = 0;
};

Value index(Call& c) { return AdvancedIndex(c, c.self()).read(c.self()); }

Value index_put(Call& c) {
  const Expr x = c.self();
  const Expr values = c.value("values", c.b.encoding(x));
  const Data indices = c.listed("indices");
  // One value under one mask needs no shape that depends on data.
  if (indices.size() == 1 && indices[0].is_tensor() && c.b.info(values).dims == Dims() && !c.flag("accumulate")) {
    const Value mask = indices[0].value(c.scope);
    if (c.b.type(mask) == DType::kBool) return lower::select_leading(c.b, mask, broadcast_like(c, values, x), x);
  }
  return AdvancedIndex(c, x).write(x, values, c.flag("accumulate") ? ScatterFn::kAdd : ScatterFn::kReplace);
}

Expr indices_of(const Call& c, std::string_view name) {
  require_indices(c, c.value(name));
  return c.value(name);
}

Value index_select(Call& c) {
  const Expr x = with_an_axis(c, c.self());
  return like_rank_zero(c, c.b.gather(x, with_an_axis(c, indices_of(c, "index")), c.axis("dim", x)), c.self());
}

Value gather(Call& c) {
  const Expr x = with_an_axis(c, c.self());
  const Expr index = indices_of(c, "index");
  return like_rank_zero(c, c.b.emit(Op::kGatherElements, AxisAttrs{c.axis("dim", x)}, {x, with_an_axis(c, index)}),
                        index);
}

Value take_along(Call& c) {
  Builder& b = c.b;
  const Expr x = c.self();
  const Expr index = indices_of(c, "indices");
  if (!c.has("dim")) return b.gather(x.flat(), index.flat());
  const int axis = lower::positive_axis(b, x, c.axis("dim", x));
  const auto widened = [&](Value one, Value other) {
    return b.broadcast(one, shape_with(c, other, axis, axis + 1, b.ints({1})));
  };
  return b.emit(Op::kGatherElements, AxisAttrs{axis}, {widened(x, index), widened(index, x)});
}

Value masked_select(Call& c) {
  const Expr x = broadcast_like(c, c.self(), c.value("mask"));
  const Value places = c.b.emit(Op::kNonZero, {}, {broadcast_like(c, c.value("mask"), x).flat()}, kIndex);
  return c.b.emit(Op::kGatherNd, GatherNdAttrs{}, {x.flat(), places});
}

Value masked_scatter(Call& c) {
  const Expr x = broadcast_like(c, c.self(), c.value("mask"));
  const Expr mask = broadcast_like(c, c.value("mask"), x).flat();
  const Expr counts = c.expr(c.b.emit(Op::kScan, ScanAttrs{}, {mask.to(kIndex), lower::index_scalar(c.b, 0)}));
  // The element in front is never chosen, but gives an empty source something to read.
  const Value source = c.b.concat({c.expr(lower::zero(c.b, x.type())).flat(), c.value("source").flat()}, 0);
  return c.b.reshape(x.flat().unless(mask, c.b.gather(source, counts)), c.b.shape(x));
}

Value embedding(Call& c) { return c.b.gather(c.value("weight"), indices_of(c, "indices")); }

// Of the four results, inference reads only the first.
Datum embedding_bag(Call& c) {
  Builder& b = c.b;
  constexpr ReduceFn kModes[] = {ReduceFn::kSum, ReduceFn::kMean, ReduceFn::kMax};
  const int64_t mode = c.integer("mode");
  expect(mode >= 0 && mode < 3, "there is no mode {}", mode);
  const Expr indices = indices_of(c, "indices").flat();
  const Expr offsets = c.value("offsets", kIndex);
  Expr rows = c.expr(b.gather(c.value("weight"), indices));
  if (c.has("per_sample_weights")) rows = rows * c.value("per_sample_weights").flat().column();
  const Expr count = offsets.size(0) - (c.flag("include_last_offset") ? 1 : 0);
  const Expr bags =
      c.expr(b.emit(Op::kSearchSorted, SearchSortedAttrs{.right = 1}, {offsets, places_along(c, indices, 0)})) - 1;
  const Expr kept = bags.unless((bags >= count) | indices.equals(c.value("padding_idx")), -1);
  const Value pooled = b.emit(Op::kSegmentReduce, SegmentReduceAttrs{kModes[mode]}, {rows, kept, count});
  const Value sizes =
      b.emit(Op::kSegmentReduce, SegmentReduceAttrs{}, {broadcast_like(c, kept.with(1), kept), kept, count});
  return c.tuple({pooled, bags, sizes, sizes});
}

Value one_hot(Call& c) {
  const Expr x = indices_of(c, "self");
  const Expr classes = is_exactly(c["num_classes"], -1) ? x.reduce_all(ReduceFn::kMax) + 1 : c.value("num_classes");
  lower::require(c.b, (x >= 0) & (x < classes), "a class is out of range");
  return lower::one_hot(c.b, x, classes, c.b.scalar(1, kIndex), c.b.scalar(0, kIndex), -1);
}

constexpr Mapping kMappings[] = {
    {"embedding", "weight indices ...", embedding},
    {"embedding_bag _embedding_bag _embedding_bag_forward_only",
     "weight indices offsets scale_grad_by_freq? mode=0 sparse? per_sample_weights? include_last_offset? "
     "padding_idx=-1",
     embedding_bag},
    {"gather", "self dim index sparse_grad?", gather},
    {"index _unsafe_index", "self:t indices:l", index},
    {"index_put _index_put_impl", "self indices values accumulate? unsafe?", index_put},
    {"index_select", "self dim index", index_select},
    {"masked_scatter", "self mask source", masked_scatter},
    {"masked_select", "self mask", masked_select},
    {"one_hot", "self num_classes=-1", one_hot},
    {"take", "self index", [](Call& c) { return c.b.gather(c.self().flat(), indices_of(c, "index")); }},
    {"take_along_dim", "self indices dim?", take_along},
};

}  // namespace

Mappings indexing_mappings() { return kMappings; }

}  // namespace thimble::torch
