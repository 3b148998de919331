#include "import/common/slicing.h"

#include <bit>

#include "base/function_ref.h"
#include "graph/known_elements.h"
#include "import/common/arranging.h"
#include "import/common/computed_axis.h"
#include "import/common/expression.h"
#include "import/common/shapes.h"
#include "ops/movement.h"

namespace thimble::lower {
namespace {

// What each entry of a strided slice's bounds does. Axes after an ellipsis count from the end, so no rank is needed.
struct SlicePlan {
  Dims entries;  // those that cut an axis; the next four have one element for each
  Dims axes;
  Dims open_begin;
  Dims open_end;
  Dims shrinks;
  Dims dropped_axes;
  Dims added_axes;
};

SlicePlan plan_slice(int count, const SliceMasks& masks, const Elements& strides) {
  const auto all = static_cast<uint32_t>((uint64_t{1} << count) - 1);
  const uint32_t ellipsis = masks.ellipsis & all;
  expect(std::popcount(ellipsis) <= 1, "a slice has more than one ellipsis");
  const uint32_t added = masks.new_axis & all & ~ellipsis;
  const uint32_t in_input = all & ~ellipsis & ~added;
  const uint32_t dropped = masks.shrink_axis & in_input;
  const uint32_t in_output = all & ~ellipsis & ~dropped;
  SlicePlan plan;
  for (int entry = 0; entry < count; ++entry) {
    const uint32_t bit = 1U << entry;
    const auto axis_among = [&](uint32_t present) {
      return (ellipsis & (bit - 1)) != 0 ? -std::popcount(present >> entry) : std::popcount(present & (bit - 1));
    };
    if ((added & bit) != 0) plan.added_axes.push_back(axis_among(in_output));
    if ((dropped & bit) != 0) plan.dropped_axes.push_back(axis_among(in_input));
    const bool is_unit_step = entry < std::ssize(*strides) && (*strides)[entry].number == 1;
    if ((in_input & bit) == 0 || ((masks.begin & masks.end & ~dropped & bit) != 0 && is_unit_step)) continue;
    plan.entries.push_back(entry);
    plan.axes.push_back(axis_among(in_input));
    plan.open_begin.push_back((masks.begin & ~dropped & bit) != 0 ? 1 : 0);
    plan.open_end.push_back((masks.end & ~dropped & bit) != 0 ? 1 : 0);
    plan.shrinks.push_back((dropped & bit) != 0 ? 1 : 0);
  }
  return plan;
}

// `replacement` where a flag is set, and `bounds` elsewhere.
Expr replace_flagged(Builder& b, const Dims& flags, Expr bounds, FunctionRef<Expr()> replacement) {
  if (std::count(flags.begin(), flags.end(), 1) == 0) return bounds;
  return replacement().where(b.cast(b.ints(flags), DType::kBool), bounds);
}

Value apply_plan(Builder& b, Value x, const SlicePlan& plan, Value begin, Value end, Value strides) {
  const auto pick = [&](Value bounds) { return Expr(b, b.gather(index_vector(b, bounds), b.ints(plan.entries))); };
  Expr first = pick(begin);
  Expr last = pick(end);
  Expr step = pick(strides);
  const Expr highest = step.with(INT32_MAX);
  step = replace_flagged(b, plan.shrinks, step, [&] { return step.with(1); });
  last = replace_flagged(b, plan.shrinks, last, [&] { return highest.where(first.equals(-1), first + 1); });
  first = replace_flagged(b, plan.open_begin, first, [&] { return highest.where(step < 0, 0); });
  last = replace_flagged(b, plan.open_end, last, [&] { return highest.where(step > 0, INT32_MIN); });
  return b.emit(Op::kSlice, {}, {x, first, last, step, b.ints(plan.axes)});
}

Value scatter(Builder& b, ScatterFn function, Value x, Value indices, Value updates) {
  return b.emit(Op::kScatterNd, ScatterAttrs{function}, {x, indices, updates});
}

}  // namespace

Value strided_slice(Builder& b, Value x, Value begin, Value end, Value strides, const SliceMasks& masks) {
  int64_t count = kUnknownDim;
  for (const Value bounds : {begin, end, strides}) count = std::max(count, b.static_dim(bounds, 0));
  if (count < 0 || count > 32) throw Error(unsupported("a slice's bounds must have a known length of at most 32"));
  const Elements steps = known_elements(b.graph(), strides).value_or(std::vector<Element>());
  const SlicePlan plan = plan_slice(static_cast<int>(count), masks, steps);
  const Value cut = plan.entries.empty() ? x : apply_plan(b, x, plan, begin, end, strides);
  return b.unsqueeze(b.squeeze(cut, plan.dropped_axes), plan.added_axes);
}

Value strided_slice_update(Builder& b, Value x, Value begin, Value end, Value strides, const SliceMasks& masks,
                           Value values) {
  const Value places = b.reshape(count_up(b, element_count(b, x)), b.shape(x));
  const Value picked = strided_slice(b, places, begin, end, strides, masks);
  return b.reshape(scatter_rows(b, ScatterFn::kReplace, b.reshape(x, Dims{-1}), picked, values), b.shape(x));
}

Value slice_by_size(Builder& b, Value x, Value begin, Value size) {
  const Expr first(b, index_vector(b, begin));
  const Expr count(b, index_vector(b, size));
  const Expr is_given = count >= 0;
  const Value cut = b.emit(Op::kSlice, {}, {x, first, (first + count).where(is_given, INT32_MAX)});
  // Slice stops at the edge, so this is what refuses a size that does not fit. It also tells the Builder the sizes.
  return b.reshape(cut, count.where(is_given, b.shape(cut)));
}

Value dynamic_update_slice(Builder& b, Value x, Value update, Value start) {
  const int rank = b.rank(b.has_rank(x) ? x : update);
  // The axes after these are replaced whole, so they need no coordinates.
  int indexed = rank;
  while (indexed > 0 && b.static_dim(x, indexed - 1) >= 0 &&
         b.static_dim(x, indexed - 1) == b.static_dim(update, indexed - 1)) {
    --indexed;
  }
  if (indexed == 0) return b.cast(update, b.encoding(x));
  const Expr corner = Expr(b, index_vector(b, start)).min(Expr(b, b.shape(x)) - b.shape(update)).max(0);
  Values coordinates;
  for (int axis = 0; axis < indexed; ++axis) {
    const Value line = b.unsqueeze(count_up(b, b.dim(update, axis)), iota(1, indexed - axis));
    coordinates.push_back(b.broadcast(line, dims_of(b, update, 0, indexed)));
  }
  const Value indices = b.add(pack(b, coordinates, -1), b.slice(corner, 0, 0, indexed));
  return scatter(b, ScatterFn::kReplace, x, indices, b.cast(update, b.encoding(x)));
}

Value reverse(Builder& b, Value x, Value axes) {
  const auto for_each_axis = [&](int64_t bound) { return b.broadcast(index_scalar(b, bound), b.shape(axes)); };
  const Value minus_one = for_each_axis(-1);
  return b.emit(Op::kSlice, {}, {x, minus_one, for_each_axis(INT32_MIN), minus_one, axes});
}

Value reverse_sequence(Builder& b, Value x, Value lengths, int sequence_axis, int batch_axis) {
  Dims order = {positive_axis(b, x, batch_axis), positive_axis(b, x, sequence_axis)};
  expect(order[0] != order[1], "the batch and the sequence are the same axis");
  for (int axis = 0; axis < b.rank(x); ++axis) {
    if (axis != order[0] && axis != order[1]) order.push_back(axis);
  }
  const Expr step(b, count_up(b, b.dim(x, sequence_axis)));
  const Expr length = Expr(b, index_vector(b, lengths)).column();
  const Value source = (length - 1 - step).where(step < length, step);
  const Value reversed = b.emit(Op::kGather, GatherAttrs{.axis = 1, .batch_dims = 1}, {permute(b, x, order), source});
  return permute(b, reversed, inverse_order(order));
}

Value roll(Builder& b, Value x, Value shifts, Value axes) {
  constexpr int64_t kMaxRolls = 64;
  const Value amounts = index_vector(b, shifts);
  const Value places = index_vector(b, axes);
  const int64_t count = b.static_dim(places, 0);
  if (count < 0 || count > kMaxRolls) throw Error(unsupported("the number of axes to roll must be known, and small"));
  for (int64_t entry = 0; entry < count; ++entry) {
    const auto shift = [&](const Values& whole, int axis) {
      const Value size = b.dim(whole[0], axis);
      return Values{b.gather(whole[0], (Expr(b, count_up(b, size)) - b.gather(amounts, b.ints({entry}))) % size, axis)};
    };
    x = along_axis(b, {x}, b.gather(places, b.ints({entry})), shift)[0];
  }
  return x;
}

Value select_leading(Builder& b, Value condition, Value if_true, Value if_false) {
  const Value model = b.has_rank(if_true) ? if_true : if_false;
  const bool lines_up =
      b.has_rank(condition) && (b.rank(condition) == 0 || (b.has_rank(model) && b.rank(model) == b.rank(condition)));
  if (!lines_up) condition = b.reshape(condition, extend_with_ones(b, b.shape(condition), rank_of(b, model), false));
  return b.select(condition, if_true, if_false);
}

Value one_hot(Builder& b, Value indices, Value depth, Value on, Value off, int axis) {
  const Value spread = b.unsqueeze(indices, {axis});
  const int later_axes = axis == -1 ? 0 : b.rank(spread) - 1 - positive_axis(b, spread, axis);
  const Value classes = b.unsqueeze(count_up(b, depth), iota(1, 1 + later_axes));
  return b.select(b.compare(CompareFn::kEqual, spread, classes), on, off);
}

Value scatter_nd(Builder& b, Value indices, Value updates, Value shape) {
  const ScatterFn function = is_real(b.type(updates)) ? ScatterFn::kAdd : ScatterFn::kReplace;
  return scatter(b, function, b.broadcast(zero(b, b.encoding(updates)), shape), indices, updates);
}

Value scatter_rows(Builder& b, ScatterFn function, Value x, Value indices, Value updates) {
  return scatter(b, function, x, b.unsqueeze(indices, {-1}), updates);
}

Value scatter_elements(Builder& b, ScatterFn function, Value x, Value indices, Value updates, int axis) {
  const int rank = b.rank(x);
  indices = with_rank(b, indices, rank);
  Values coordinates;
  for (int other = 0; other < rank; ++other) {
    const Value line = b.unsqueeze(count_up(b, b.dim(indices, other)), iota(1, rank - other));
    coordinates.push_back(
        other == positive_axis(b, x, axis) ? indices : b.broadcast(b.cast(line, b.type(indices)), b.shape(indices)));
  }
  return scatter(b, function, x, pack(b, coordinates, -1), updates);
}

Value sparse_to_dense(Builder& b, Value indices, Value shape, Value values, Value background) {
  const Value rows = b.reshape(indices, b.concat({b.ints({-1}), b.dim(shape, 0)}, 0));
  return scatter(b, ScatterFn::kReplace, b.broadcast(b.cast(background, b.encoding(values)), shape), rows, values);
}

}  // namespace thimble::lower
