#include "import/onnx/iteration.h"

#include "import/common/lists.h"
#include "import/common/shapes.h"
#include "ops/movement.h"

namespace thimble::onnx {
namespace {

// The values that every loop starts with: whether it goes on, and its index.
Values counters(Builder& b, Value goes_on, Expr index, Value count) {
  Expr holds(b, goes_on == kAbsent ? b.scalar(1, DType::kBool) : b.reshape(goes_on, Dims{}));
  if (count != kAbsent) holds = holds & (index < b.reshape(count, Dims{}));
  return {holds, index};
}

// Whether any had to change.
bool generalize(std::vector<Type>& types, const Builder& b, const Operands& next) {
  expect(next.size() == types.size(), "the body hands on {} values instead of {}", next.size(), types.size());
  const std::vector<Type> before = types;
  for (size_t place = 0; place < types.size(); ++place)
    types[place] = common_type(types[place], type_of(b, next[place]));
  return types != before;
}

}  // namespace

Operands iterate(Builder& b, Value count, const LoopState& first,
                 FunctionRef<LoopState(Subgraph&, Value, const Operands&)> turn) {
  std::vector<Type> types;
  for (const Operand& operand : first.carried) types.push_back(type_of(b, operand));
  const size_t graphs = b.module().graphs.size();
  for (;; b.module().graphs.resize(graphs)) {
    Subgraph body(b);
    body.b.input(DType::kBool, Dims{});
    const Expr index(body.b, body.b.input(DType::kInt64, Dims{}));
    Operands carried;
    for (const Type& type : types) carried.push_back(parameter(body.b, type));
    const LoopState next = turn(body, index, carried);
    if (generalize(types, body.b, next.carried)) continue;

    Values start = counters(b, first.goes_on, {b, b.scalar(0, DType::kInt64)}, count);
    Values results = counters(body.b, next.goes_on, index + 1, body.capture(count));
    for (size_t place = 0; place < types.size(); ++place) {
      append_parts(b, first.carried[place], types[place], start);
      append_parts(body.b, next.carried[place], types[place], results);
    }
    for (const Operand& item : next.collected) {
      const Value list = body.b.input(DType::kString, Dims{kUnknownDim});
      start.push_back(lower::bare_list(b));
      results.push_back(lower::write_list(body.b, {.grows = 1}, list, tensor_of(item), index));
      types.emplace_back(type_of(body.b, item)).is_sequence = true;
    }
    const Values last = lower::loop(b, start, {body, results});
    std::span<const Value> parts = std::span(last).subspan(2);
    Operands operands;
    for (const Type& type : types) operands.push_back(take_parts(b, type, parts));
    return operands;
  }
}

Operands collect(Builder& b, Value count, FunctionRef<Operands(Subgraph&, Value)> apply) {
  return iterate(b, count, {}, [&](Subgraph& body, Value index, const Operands& /*carried*/) {
    return LoopState{.collected = apply(body, index)};
  });
}

Value piece_of(Subgraph& body, Value x, int axis, Value bounds, Value index) {
  Builder& b = body.b;
  const Expr place = Expr(b, index).flat();
  const Value all = body.capture(bounds);
  return b.emit(Op::kSlice, {},
                {body.capture(x), b.gather(all, place), b.gather(all, place + 1), kAbsent, b.ints({axis})});
}

Value joined_items(Builder& b, const Operand& sequence) {
  const Value list = lower::write_list(b, {ListPart::kShape}, list_of(b, sequence),
                                       b.ints(Dims(sequence.item_dims.value_or(Dims{0}).size())));
  const Value whole = lower::read_list(b, ListPart::kRuns, computed_as(*sequence.element), list, kAbsent, kAbsent)[0];
  if (Dims dims = sequence.item_dims.value_or(Dims()); !dims.empty()) {
    dims[0] = kUnknownDim;
    b.assume_dims(whole, dims);
  }
  return whole;
}

}  // namespace thimble::onnx
