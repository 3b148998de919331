// Operators that find elements by their order or their value.
#include "ops/search.h"

#include "import/common/arranging.h"
#include "import/common/rows.h"
#include "import/tensorflow/ops/mappings.h"
#include "import/tensorflow/ops/operands.h"
#include "ops/movement.h"

namespace thimble::tf {
namespace {

template <int32_t kLeast>
Values arg_reduce(Lowering& node) {
  return {node.b.emit(Op::kArgReduce, ArgReduceAttrs{kLeast}, {node.input(0), node.input(1)},
                      node.type("output_type", DType::kInt64))};
}

Values best(Builder& b, Value x, Value count, bool least, DType index_type) {
  return b.emit_many(Op::kTopK, encode_attrs(TopKAttrs{-1, least ? 1 : 0}), {x, count}, {b.encoding(x), index_type});
}

Values top_k(Lowering& node) {
  const Value count = node.has("k") ? lower::index_scalar(node.b, node.integer("k")) : node.input(1);
  return best(node.b, node.input(0), count, false, node.type("index_type", DType::kInt32));
}

Values nth_element(Lowering& node) {
  const Values sorted = best(node.b, node.input(0), operand(node, 1) + 1, !node.flag("reverse"), DType::kInt32);
  return {node.b.gather(sorted[0], node.input(1), -1)};
}

// A row with a prediction that is not finite has no top, and a target out of range is not in it.
Values in_top_k(Lowering& node) {
  Builder& b = node.b;
  const Expr predictions = operand(node, 0);
  const Expr targets = operand(node, 1);
  const Expr held = targets.min(predictions.size(1).to(targets.type()) - 1).max(0);
  const Value chosen = b.emit(Op::kGatherElements, AxisAttrs{1}, {predictions, held.unsqueeze({1})});
  const Expr better = (predictions > chosen).to(targets.type()).reduce(ReduceFn::kSum, {1});
  const Expr count = node.has("k") ? better.with(int_attribute(node, "k")) : operand(node, 2);
  return {(better < count) & held.equals(targets) & predictions.apply(UnaryFn::kIsFinite).reduce(ReduceFn::kMin, {1})};
}

template <int32_t kRight>
Values search_sorted(Lowering& node) {
  return {node.b.emit(Op::kSearchSorted, SearchSortedAttrs{kRight}, {node.input(0), node.input(1)},
                      node.type("out_type", DType::kInt32))};
}

Values bucketize(Lowering& node) {
  const std::vector<float> boundaries = node.reals("boundaries");
  expect(std::is_sorted(boundaries.begin(), boundaries.end()), "the boundaries must be sorted");
  const Value sorted = node.b.constant(DType::kFloat32, {std::ssize(boundaries)}, Constant::own(boundaries));
  return {node.b.emit(Op::kSearchSorted, SearchSortedAttrs{1}, {sorted, node.input(0)}, DType::kInt32)};
}

Values where(Lowering& node) {
  const Expr x = operand(node, 0);
  return {node.b.emit(Op::kNonZero, {}, {x.type() == DType::kComplex64 ? lower::magnitude(node.b, x) : node.input(0)},
                      DType::kInt64)};
}

Values distinct(Builder& b, Value x, DType index_type) {
  return b.emit_many(Op::kUnique, {}, {x}, {b.encoding(x), index_type, index_type});
}

template <size_t kOutputs>
Values unique(Lowering& node) {
  Builder& b = node.b;
  const bool has_axis = node.input_count() > 1 && b.static_dim(node.input(1), 0) != 0;
  const int axis = has_axis ? constant_int(node, 1, "the axis") : 0;
  const Value x = axis == 0 ? node.input(0) : lower::move_axis(b, node.input(0), axis, 0);
  Values outputs = distinct(b, x, node.type("out_idx", DType::kInt32));
  if (axis != 0) outputs[0] = lower::move_axis(b, outputs[0], 0, axis);
  outputs.resize(kOutputs);
  return outputs;
}

// Values are numbered as they first appear, so with y first, those that it lacks get the higher numbers.
Values list_diff(Lowering& node) {
  Builder& b = node.b;
  const Value x = node.input(0);
  const Value excluded = distinct(b, node.input(1), DType::kInt32)[0];
  const Value count = b.dim(excluded, 0);
  const Value numbers = distinct(b, b.concat({excluded, x}, 0), DType::kInt32)[1];
  const Expr of_x(b, b.emit(Op::kSlice, {}, {numbers, count, b.ints({Builder::kEnd})}));
  const Expr kept = lower::true_places(b, of_x >= count);
  return {b.gather(x, kept), kept.to(node.type("out_idx", DType::kInt32))};
}

constexpr Mapping kMappings[] = {
    {"ArgMax", arg_reduce<0>},
    {"ArgMin", arg_reduce<1>},
    {"Bucketize", bucketize},
    {"InTopK", in_top_k},
    {"InTopKV2", in_top_k},
    {"ListDiff", list_diff, "out idx"},
    {"LowerBound", search_sorted<0>},
    {"NthElement", nth_element},
    {"TopK", top_k, "values indices"},
    {"TopKV2", top_k, "values indices"},
    {"Unique", unique<2>, "y idx"},
    {"UniqueV2", unique<2>, "y idx"},
    {"UniqueWithCounts", unique<3>, "y idx count"},
    {"UniqueWithCountsV2", unique<3>, "y idx count"},
    {"UpperBound", search_sorted<1>},
    {"Where", where},
};

}  // namespace

Mappings search_mappings() { return kMappings; }

}  // namespace thimble::tf
