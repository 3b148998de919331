// Writing or combining elements along one axis, at given indices.
#include "import/common/arranging.h"
#include "import/common/slicing.h"
#include "import/torch/aten/operands.h"
#include "import/torch/aten/ops/mappings.h"

namespace thimble::torch {
namespace {

// Puts updates into a tensor that is shaped like `self`.
using Scatter = Value (*)(const Call&, ScatterFn, Value x, Value updates);

// Each index is one element's place along the axis.
Value by_elements(const Call& c, ScatterFn function, Value x, Value updates) {
  Builder& b = c.b;
  const Expr index = with_an_axis(c, c.value("index"));
  // There may be more updates than indices.
  if (b.rank(updates) > 0) updates = b.emit(Op::kSlice, {}, {updates, b.ints(Dims(b.rank(index))), b.shape(index)});
  return lower::scatter_elements(b, function, x, index, updates, c.axis("dim", x));
}

// Each index is a whole slice's.
Value by_slices(const Call& c, ScatterFn function, Value x, Value updates) {
  Builder& b = c.b;
  const int axis = c.axis("dim", x);
  if (b.rank(updates) > 0) updates = lower::move_axis(b, updates, axis, 0);
  const Value rows =
      lower::scatter_rows(b, function, lower::move_axis(b, x, axis, 0), c.value("index").flat(), updates);
  return lower::move_axis(b, rows, 0, axis);
}

Expr updates_of(const Call& c) {
  require_indices(c, c.value("index"));
  return scaled(c, c.value(c.has("src") ? "src" : "source", c.b.encoding(c.self())), "alpha");
}

template <Scatter kScatter, ScatterFn kFunction>
Value put(Call& c) {
  return like_rank_zero(c, kScatter(c, kFunction, with_an_axis(c, c.self()), updates_of(c)), c.self());
}

template <Scatter kScatter>
Value combine(Call& c) {
  struct Reduction {
    ScatterFn function;
    double identity;
  };
  constexpr Reduction kReductions[] = {{ScatterFn::kAdd, 0},           {ScatterFn::kAdd, 0},
                                       {ScatterFn::kAdd, 0},           {ScatterFn::kMultiply, 1},
                                       {ScatterFn::kMultiply, 1},      {ScatterFn::kMaximum, -HUGE_VAL},
                                       {ScatterFn::kMinimum, HUGE_VAL}};
  const Reduction& reduction =
      kReductions[c.choice("reduce", {"mean", "sum", "add", "prod", "multiply", "amax", "amin"})];
  const Expr x = with_an_axis(c, c.self());
  const auto onto = [&](Value start, double identity, ScatterFn function, Value updates) {
    if (!c.flag("include_self")) start = kScatter(c, ScatterFn::kReplace, start, x.with(identity));
    return c.expr(kScatter(c, function, start, updates));
  };
  Expr result = onto(x, reduction.identity, reduction.function, updates_of(c));
  if (c.text("reduce") == "mean") {
    const Expr counts = onto(broadcast_like(c, x.with(1), x), 0, ScatterFn::kAdd, x.with(1));
    result = result.apply(is_float(x.type()) ? BinaryFn::kDivide : BinaryFn::kFloorDivide, counts);
  }
  return like_rank_zero(c, result, c.self());
}

constexpr Mapping kMappings[] = {
    {"index_add", "self dim index source alpha?", put<by_slices, ScatterFn::kAdd>},
    {"index_copy index_fill", "self dim index source", put<by_slices, ScatterFn::kReplace>},
    {"index_reduce", "self dim index source reduce include_self=1", combine<by_slices>},
    {"scatter", "self dim index src", put<by_elements, ScatterFn::kReplace>},
    {"scatter scatter_reduce", "self dim index src reduce include_self=1", combine<by_elements>},
    {"scatter_add", "self dim index src", put<by_elements, ScatterFn::kAdd>},
};

}  // namespace

Mappings scatter_mappings() { return kMappings; }

}  // namespace thimble::torch
