// Sequences and optional values.
#include "import/common/arranging.h"
#include "import/common/checks.h"
#include "import/common/lists.h"
#include "import/common/rows.h"
#include "import/onnx/iteration.h"
#include "import/onnx/mappings.h"

namespace thimble::onnx {
namespace {

// Longer ones are split at run time, rather than by a node with this many outputs.
constexpr int64_t kMostKnownItems = 1024;

Operands empty(Lowering& node) { return {sequence_of(node.b, node.dtype("dtype", DType::kFloat32), {})}; }
Operands construct(Lowering& node) { return {sequence_of(node.b, node.element(0), node.inputs())}; }
Operands length(Lowering& node) { return {node.b.cast(length_of(node.b, node.operand(0)), DType::kInt64)}; }

// An input that is a place in sequence 0, counted from the end if negative. It can be at most `past_end` beyond the
// length, as it is by default.
Expr position(const Lowering& node, size_t input, int past_end) {
  const Expr count(node.b, length_of(node.b, node.operand(0)));
  Expr place = count + past_end;
  if (node.has_input(input)) {
    const Expr given = Expr(node.b, lower::index_vector(node.b, node.input(input))).reshape({});
    place = given.where(given >= 0, given + count);
  }
  lower::require(node.b, (place >= 0) & (place <= count + past_end), "the position is outside the sequence");
  return place;
}

Operands at(Lowering& node) { return {item_of(node.b, node.operand(0), position(node, 1, -1))}; }

// A sequence with `removed` items from a place on replaced by those of another.
Operand spliced(Builder& b, const Operand& sequence, Expr place, int removed, const Operand& added) {
  const Type type = common_type(type_of(b, sequence), type_of(b, added));
  const int64_t known = b.known_ints(place).value_or(Dims{-1})[0];
  if (sequence.items && known >= 0 && known + removed <= std::ssize(*sequence.items) && known < kMostKnownItems) {
    Values items = *sequence.items;
    items.insert(items.erase(items.begin() + known, items.begin() + known + removed), added.items->begin(),
                 added.items->end());
    return sequence_of(b, type.element, items);
  }
  const Value list = list_of(b, sequence);
  const auto run = [&](Value first, Value end) { return b.emit(Op::kSlice, {}, {list, first, end}); };
  const Expr cut = place.flat() + 1;
  const Values parts = {run(b.ints({0}), cut), b.slice(list_of(b, added), 0, 1, Builder::kEnd),
                        run(cut + removed, b.ints({Builder::kEnd}))};
  return sequence_in(b.concat(parts, 0), type.element, type.dims);
}

Operands insert(Lowering& node) {
  Builder& b = node.b;
  const Operand& sequence = node.operand(0);
  const Operand added = sequence_of(b, node.element(1), {node.input(1)});
  if (node.has_input(2) || sequence.items) return {spliced(b, sequence, position(node, 2, 0), 0, added)};
  // Appending need not copy the list.
  const Type type = common_type(type_of(b, sequence), type_of(b, added));
  return {sequence_in(lower::write_list(b, {.grows = 1}, list_of(b, sequence), node.input(1), length_of(b, sequence)),
                      type.element, type.dims)};
}

Operands erase(Lowering& node) {
  return {spliced(node.b, node.operand(0), position(node, 1, -1), 1, sequence_of(node.b, node.element(0), {}))};
}

Operands split(Lowering& node) {
  Builder& b = node.b;
  const Value x = node.input(0);
  const int axis = node.small("axis", 0);
  const Expr whole = Expr(b, x).size(axis);
  Expr sizes = node.has_input(1) ? node.input(1).to(DType::kInt32) : whole.with(1);
  if (b.rank(sizes) == 0) {
    lower::require(b, sizes > 0, "the size of the pieces must be positive");
    sizes = (whole - Expr(b, lower::count_up(b, (whole + sizes - 1) / sizes)) * sizes).min(sizes);
  }
  const Dims dropped = node.has_input(1) || node.flag("keepdims", true) ? Dims{} : Dims{axis};
  if (const int64_t count = b.static_dim(sizes, 0); count >= 0 && count <= kMostKnownItems) {
    Values items = lower::split(b, x, static_cast<int>(count), axis, sizes);
    for (Value& item : items) item = b.squeeze(item, dropped);
    return {sequence_of(b, node.element(0), items)};
  }
  const Expr bounds = lower::Rows::from_lengths(b, sizes).splits;
  lower::require(b, (sizes >= 0) & bounds.at(-1).equals(whole), "the pieces do not add up to the axis");
  Operands pieces = collect(b, sizes.size(0), [&](Subgraph& body, Value index) {
    return Operands{body.b.squeeze(piece_of(body, x, axis, bounds, index), dropped)};
  });
  pieces[0].element = node.element(0);
  return pieces;
}

Operands concat(Lowering& node) {
  Builder& b = node.b;
  const Operand& sequence = node.operand(0);
  const int axis = node.small("axis");
  const bool is_new = node.flag("new_axis");
  const auto moved = [](Builder& in, Value x, int from, int to) {
    return from == to ? x : lower::move_axis(in, x, from, to);
  };
  if (sequence.items && !sequence.items->empty())
    return {is_new ? lower::pack(b, *sequence.items, axis) : b.concat(*sequence.items, axis)};
  if (is_new) return {moved(b, stacked(b, sequence).value, 0, axis)};
  if (axis == 0) return {joined_items(b, sequence)};
  const Operands turned = collect(b, length_of(b, sequence), [&](Subgraph& body, Value index) {
    return Operands{moved(body.b, item_of(body.b, capture(body, sequence), index).value, axis, 0)};
  });
  return {moved(b, joined_items(b, turned[0]), 0, axis)};
}

Operands map(Lowering& node) {
  const Expr count(node.b, length_of(node.b, node.operand(0)));
  for (const Operand& operand : node.operands()) {
    if (operand.is_sequence)
      lower::require(node.b, count.equals(length_of(node.b, operand)), "the sequences have different lengths");
  }
  return collect(node.b, count, [&](Subgraph& body, Value index) {
    Operands arguments;
    for (const Operand& operand : node.operands()) {
      const Operand inner = capture(body, operand);
      arguments.push_back(inner.is_sequence ? item_of(body.b, inner, index) : inner);
    }
    return node.call(node.graph("body"), &body, arguments);
  });
}

Operands optional(Lowering& node) {
  Operand result = node.has_input(0) ? node.operand(0) : stand_in(node.b, node.type("type"));
  result.presence = node.b.scalar(node.has_input(0) ? 1 : 0, DType::kBool);
  return {result};
}

Operands has_element(Lowering& node) {
  const Value presence = node.has_input(0) ? node.operand(0).presence : kAbsent;
  return {presence != kAbsent ? presence : node.b.scalar(node.has_input(0) ? 1 : 0, DType::kBool)};
}

Operands get_element(Lowering& node) {
  Operand result = node.operand(0);
  const Value presence = std::exchange(result.presence, kAbsent);
  if (presence != kAbsent) lower::require(node.b, presence, "the optional value is not there");
  return {result};
}

constexpr Mapping kMappings[] = {
    {"ConcatFromSequence", concat},
    {"Optional", optional},
    {"OptionalGetElement", get_element},
    {"OptionalHasElement", has_element},
    {"SequenceAt", at},
    {"SequenceConstruct", construct},
    {"SequenceEmpty", empty},
    {"SequenceErase", erase},
    {"SequenceInsert", insert},
    {"SequenceLength", length},
    {"SequenceMap", map},
    {"SplitToSequence", split},
};

}  // namespace

Mappings sequences_mappings() { return kMappings; }

}  // namespace thimble::onnx
