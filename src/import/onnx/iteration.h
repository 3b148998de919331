// Loops over operands, whose shapes may change from one turn to the next.
#pragma once

#include "import/onnx/operand.h"

namespace thimble::onnx {

// What a loop starts with, or what one turn of it gives.
struct LoopState {
  Value goes_on = kAbsent;  // one bool; true if absent
  Operands carried = {};
  Operands collected = {};  // a tensor from each turn
};

// Runs turn(body, index, carried) up to `count` times, or with no limit if that is absent. The index is an int64
// scalar. Gives the last carried values, and then a sequence for each collected one.
//
// The body is lowered for the first turn's shapes, and again for more general ones until they hold for the next turn
// too.
Operands iterate(Builder& b, Value count, const LoopState& first,
                 FunctionRef<LoopState(Subgraph&, Value, const Operands&)> turn);

// The sequences of what apply(body, index) gives for each index below `count`.
Operands collect(Builder& b, Value count, FunctionRef<Operands(Subgraph&, Value)> apply);

// Piece `index` of an axis, where `bounds` lists where each starts and then where the last ends. Both are from outside
// the body.
Value piece_of(Subgraph& body, Value x, int axis, Value bounds, Value index);

// A sequence's items end to end along their first axis.
Value joined_items(Builder& b, const Operand& sequence);

}  // namespace thimble::onnx
