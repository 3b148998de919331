#include "import/common/computed_axis.h"

#include "graph/known_elements.h"
#include "import/common/arranging.h"
#include "import/common/expression.h"
#include "import/common/shapes.h"

namespace thimble::lower {

// The axes before a computed one are folded into one, and so are those after it.
Values along_axis(Builder& b, const Values& inputs, Value axis, FunctionRef<Values(const Values&, int)> apply,
                  int batch_axes) {
  if (const std::optional<Dims> known = all_known(known_elements(b.graph(), axis))) {
    expect(known->size() == 1 && known->front() >= -kMaxRank && known->front() <= kMaxRank,
           "the axis must be one number, within the rank");
    return apply(inputs, static_cast<int>(known->front()));
  }
  expect(!inputs.empty() && batch_axes >= 0 && batch_axes < kMaxRank, "its inputs have no such axis");
  // Gathering counts a negative axis from the end, and fails for one that is out of range.
  const Expr place(b, b.gather(count_up(b, rank_of(b, inputs[0])), b.reshape(index_vector(b, axis), Dims{1})));
  const auto dims_between = [&](Value x, Value first, Value end) {
    return b.emit(Op::kSlice, {}, {b.shape(x), first, end});
  };
  const Value batch = dims_of(b, inputs[0], 0, batch_axes);
  const Value before = dims_between(inputs[0], b.ints({batch_axes}), place);
  const Value after = dims_between(inputs[0], place + 1, b.ints({Builder::kEnd}));
  Values folded;
  for (const Value x : inputs) {
    const Value size = b.gather(b.shape(x), place);
    folded.push_back(b.reshape(x, b.concat({batch, product_of(b, before), size, product_of(b, after)}, 0)));
  }
  Values results = apply(folded, batch_axes + 1);
  for (Value& result : results) {
    const bool has_rank = b.has_rank(result) && b.has_rank(inputs[0]);
    const int rank = has_rank ? b.rank(result) + b.rank(inputs[0]) - b.rank(folded[0]) : -1;
    result = b.reshape(result, b.concat({batch, before, dims_of(b, result, batch_axes + 1, -1), after}, 0));
    if (rank >= 0) b.assume_dims(result, Dims(rank, kUnknownDim));
  }
  return results;
}

Values split_along(Builder& b, Value x, int count, Value axis, Value sizes) {
  return along_axis(b, {x}, axis, [&](const Values& whole, int own) { return split(b, whole[0], count, own, sizes); });
}

}  // namespace thimble::lower
