#include "import/tflite/mappings/reductions.h"

#include "import/common/arithmetic.h"
#include "import/common/images.h"
#include "import/common/volumes.h"
#include "ops/search.h"

namespace thimble::tflite {
namespace {

lower::KeptBoxes suppress(Lowering& node) {
  const lower::Suppression inputs = {node.input(0),
                                     node.input(1),
                                     node.input(2),
                                     node.input(3),
                                     node.input(4),
                                     node.optional_input(5),
                                     {.suppress_equal = 1, .soft_and_hard = 1}};
  return lower::suppress_boxes(node.b, inputs, true);
}

}  // namespace

Values apply_reduce(Lowering& node, ReduceFn function) {
  const bool picks = function == ReduceFn::kMin || function == ReduceFn::kMax;
  return node.emit(Op::kReduce, ReduceAttrs{function, node[options::Reduce::kKeepDims] ? 1 : 0},
                   {picks ? node.input_like_output(0) : node.input(0), node.input(1)});
}

Values apply_unsorted_segment(Lowering& node, ReduceFn function) {
  return {lower::unsorted_segment_reduce(node.b, function, node.input(0), node.input(1), node.input(2))};
}

Values segment_sum(Lowering& node) {
  return {lower::sorted_segment_reduce(node.b, ReduceFn::kSum, node.input(0), node.input(1))};
}

Values cumsum(Lowering& node) {
  const ScanAttrs attrs = {.exclusive = node[options::Cumsum::kExclusive] ? 1 : 0,
                           .reverse = node[options::Cumsum::kReverse] ? 1 : 0};
  return node.emit(Op::kScan, attrs, {node.input(0), node.input(1)});
}

Values reduce_window(Lowering& node) {
  // The file's functions, from 1: add, multiply, minimum, maximum, all and any.
  constexpr std::pair<ReduceFn, BinaryFn> kFunctions[] = {
      {ReduceFn::kSum, BinaryFn::kAdd},     {ReduceFn::kProduct, BinaryFn::kMultiply},
      {ReduceFn::kMin, BinaryFn::kMinimum}, {ReduceFn::kMax, BinaryFn::kMaximum},
      {ReduceFn::kMin, BinaryFn::kAnd},     {ReduceFn::kMax, BinaryFn::kOr}};
  Builder& b = node.b;
  const int32_t code = node[options::ReduceWindow::kFunction];
  if (code < 1 || code > std::ssize(kFunctions)) throw Refusal{"function " + std::to_string(code)};
  const auto [reduction, combination] = kFunctions[code - 1];
  const std::optional<Dims> taps = b.known_ints(node.input(2));
  const std::optional<Dims> strides = b.known_ints(node.input(3));
  const std::optional<Dims> dilations = b.known_ints(node.input(4));
  if (!taps || !strides || !dilations) throw Refusal{"a computed window"};
  expect(strides->size() == taps->size() && dilations->size() == taps->size(), "the window's lists differ in length");
  Value x = node.input(0);
  for (int axis = 0; axis < std::ssize(*taps); ++axis) {
    const WindowAxis window = {static_cast<int32_t>((*strides)[axis]), static_cast<int32_t>((*dilations)[axis])};
    const Value windows = lower::sliding_windows(b, x, axis, (*taps)[axis], Padding::kExplicit, window);
    x = b.reduce(reduction, windows, b.ints({axis + 1}), false);
  }
  return {b.binary(combination, x, b.reshape(node.input(1), Dims{}))};
}

Values arg_max(Lowering& node) { return node.emit(Op::kArgReduce, ArgReduceAttrs{}, {node.input(0), node.input(1)}); }

Values arg_min(Lowering& node) {
  return node.emit(Op::kArgReduce, ArgReduceAttrs{.least = 1}, {node.input(0), node.input(1)});
}

Values top_k(Lowering& node) {
  const Value x = node.input(0);
  return node.b.emit_many(Op::kTopK, encode_attrs(TopKAttrs{}), {x, node.input(1)},
                          {node.b.encoding(x), node.output(1)});
}

Values unique(Lowering& node) {
  const Value x = node.input(0);
  return node.b.emit_many(Op::kUnique, {}, {x}, {node.b.encoding(x), node.output(1), DType::kInt32});
}

Values where(Lowering& node) { return node.emit(Op::kNonZero, AttrWords{}, {node.plain_input(0)}); }

Values non_max_suppression_v4(Lowering& node) {
  const lower::KeptBoxes kept = suppress(node);
  return {kept.indices, kept.count};
}

Values non_max_suppression_v5(Lowering& node) {
  const lower::KeptBoxes kept = suppress(node);
  return {kept.indices, kept.scores, kept.count};
}

}  // namespace thimble::tflite
