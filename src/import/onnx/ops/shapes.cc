// Operators that read shapes, or move elements about by them.
#include "import/common/arranging.h"
#include "import/common/slicing.h"
#include "import/onnx/mappings.h"
#include "ops/movement.h"

namespace thimble::onnx {
namespace {

Operands shape(Lowering& node) {
  const Value all = node.b.shape(node.input(0), DType::kInt64);
  return {node.has("start") || node.has("end")
              ? node.b.slice(all, 0, node.integer("start", 0), node.integer("end", Builder::kEnd))
              : all};
}

Operands size(Lowering& node) { return {lower::element_count(node.b, node.input(0), DType::kInt64)}; }

Operands reshape(Lowering& node) {
  return {node.b.emit(Op::kReshape, ReshapeAttrs{node.flag("allowzero") ? 0 : 1},
                      {node.input(0), node.integers_or_input("shape", 1)})};
}

Operands flatten(Lowering& node) {
  Builder& b = node.b;
  const Value x = node.input(0);
  const int axis = node.small("axis", 1);
  expect(!b.has_rank(x) || std::abs(axis) <= b.rank(x), "axis {} is out of range", axis);
  return {b.reshape(x, b.concat({lower::product_of(b, lower::dims_of(b, x, 0, axis)),
                                 lower::product_of(b, lower::dims_of(b, x, axis))},
                                0))};
}

Operands squeeze(Lowering& node) {
  const Value axes = node.integers_or_input("axes", 1);
  return {node.b.emit(Op::kSqueeze, {},
                      {node.input(0), axes != kAbsent && node.b.info(axes).dims == Dims{0} ? kAbsent : axes})};
}

Operands unsqueeze(Lowering& node) {
  return {node.b.emit(Op::kUnsqueeze, {}, {node.input(0), node.integers_or_input("axes", 1)})};
}

Operands transpose(Lowering& node) {
  Builder& b = node.b;
  const Dims order = node.integers("perm");
  const auto moved = [&](Value x) { return order.empty() ? b.emit(Op::kTranspose, {}, {x}) : b.transpose(x, order); };
  Operand result = moved(node.input(0));
  if (node.operand(0).quantized != kAbsent && !order.empty()) result.quantized = moved(node.operand(0).quantized);
  return {result};
}

Operands expand(Lowering& node) { return {node.b.broadcast(node.input(0), node.input(1))}; }

Operands tile(Lowering& node) {
  if (node.has_input(2)) node.refuse("the axis of opsets before 6");
  return {lower::tile(node.b, node.input(0), node.input(1))};
}

Operands concat(Lowering& node) {
  Builder& b = node.b;
  Values parts = node.inputs();
  // Exporters join an empty vector to tensors of any rank, as PyTorch allows.
  const auto is_empty_vector = [&](Value part) { return b.info(part).dims == Dims{0}; };
  if (!std::ranges::all_of(parts, is_empty_vector)) std::erase_if(parts, is_empty_vector);
  return {b.concat(parts, node.small("axis"))};
}

Operands split(Lowering& node) {
  Builder& b = node.b;
  const int axis = node.small("axis", 0);
  const auto count = static_cast<int>(node.output_count());
  Value sizes = node.integers_or_input("split", 1);
  if (sizes == kAbsent && node.has("num_outputs")) {
    expect(node.integer("num_outputs") == count, "it has {} outputs instead of {}", count, node.integer("num_outputs"));
    const Expr length(b, b.dim(node.input(0), axis));
    const Expr each = (length + (count - 1)) / count;
    sizes = (length - each * b.ints(iota(0, count))).min(each).max(0);
  }
  return tensors(lower::split(b, node.input(0), count, axis, sizes));
}

Operands slice(Lowering& node) {
  Builder& b = node.b;
  const Value x = node.input(0);
  const Value axes = node.has("axes") ? b.ints(node.integers("axes")) : node.filled_input(3);
  const Value steps = node.filled_input(4);
  Value starts = node.integers_or_input("starts", 1);
  Value ends = node.integers_or_input("ends", 2);
  const auto may_be_below = [&](Value given, int64_t least) {
    return std::ranges::any_of(b.known_ints(given).value_or(Dims{INT64_MIN}), [&](int64_t one) { return one < least; });
  };
  if (steps != kAbsent && may_be_below(steps, 0)) {
    // Going backwards, a start before the first element takes that, where Python takes none. ONNX Runtime also reads
    // the greatest end as no end.
    const Expr first(b, lower::index_vector(b, node.input(1)));
    const Expr last(b, lower::index_vector(b, node.input(2)));
    if (may_be_below(first, -1))
      starts = first.max(-Expr(b, b.gather(b.shape(x), axes != kAbsent ? axes : lower::count_up(b, first.size(0)))));
    ends = last.unless(last.equals(INT32_MAX) & (Expr(b, steps) < 0), INT32_MIN);
  }
  return {b.emit(Op::kSlice, {}, {x, starts, ends, steps, axes})};
}

// The rows [before, after] of the listed axes, or of all if those are absent, as Pad's amounts.
Value pad_amounts(Builder& b, Value x, Value rows, Value axes) {
  if (axes == kAbsent) return rows;
  const Value zeros = b.broadcast(lower::zero(b, b.encoding(rows)),
                                  b.concat({lower::index_vector(b, lower::rank_of(b, x)), b.ints({2})}, 0));
  return lower::scatter_rows(b, ScatterFn::kReplace, zeros, axes, rows);
}

Operands pad(Lowering& node) {
  Builder& b = node.b;
  const Expr x = node.input(0);
  const auto mode = node.choice<PadMode>("mode", {{"constant", PadMode::kConstant},
                                                  {"reflect", PadMode::kReflect},
                                                  {"edge", PadMode::kEdge},
                                                  {"wrap", PadMode::kWrap}});
  const Value pads = node.has("pads") ? b.ints(node.integers("pads")) : lower::index_vector(b, node.input(1));
  const Value rows = b.transpose(b.reshape(pads, Dims{2, -1}), {1, 0});
  const Value value = node.has("value") ? Value(x.with(node.real("value"))) : node.filled_input(2);
  return {b.emit(Op::kPad, PadAttrs{mode}, {x, pad_amounts(b, x, rows, node.optional_input(3)), value})};
}

Operands center_crop_pad(Lowering& node) {
  Builder& b = node.b;
  const Value x = node.input(0);
  const Value axes = node.has("axes") ? b.ints(node.integers("axes")) : kAbsent;
  const Expr added =
      Expr(b, lower::index_vector(b, node.input(1))) - (axes == kAbsent ? b.shape(x) : b.gather(b.shape(x), axes));
  return {
      b.emit(Op::kPad, PadAttrs{}, {x, pad_amounts(b, x, lower::pack(b, {added / 2, added - added / 2}, 1), axes)})};
}

Operands reverse_sequence(Lowering& node) {
  return {lower::reverse_sequence(node.b, node.input(0), node.input(1), node.small("time_axis", 0),
                                  node.small("batch_axis", 1))};
}

constexpr Mapping kMappings[] = {
    {"CenterCropPad", center_crop_pad},
    {"Concat", concat},
    {"Expand", expand},
    {"Flatten", flatten},
    {"Pad", pad},
    {"Reshape", reshape},
    {"ReverseSequence", reverse_sequence},
    {"Shape", shape},
    {"Size", size},
    {"Slice", slice},
    {"Split", split},
    {"Squeeze", squeeze},
    {"Tile", tile},
    {"Transpose", transpose},
    {"Unsqueeze", unsqueeze},
};

}  // namespace

Mappings shapes_mappings() { return kMappings; }

}  // namespace thimble::onnx
