// One direction of a recurrent layer, as ONNX and PyTorch define it.
#pragma once

#include "graph/builder.h"

namespace thimble::lower {

// The gates are in PyTorch's order.
enum class CellKind : uint8_t {
  kSimple,
  kLstm,           // input, forget, candidate, output
  kGru,            // reset, update, candidate; the reset gate multiplies the state's product and its bias
  kGruResetFirst,  // likewise, but it multiplies the state itself
};

// For G gates of H cells, and a state of R, which is H unless there is a projection. All but the weights may be absent.
struct RecurrentLayer {
  CellKind kind = CellKind::kLstm;
  Value input_weights = Value::kAbsent;  // [G * H, I]
  Value state_weights = Value::kAbsent;  // [G * H, R]
  Value input_bias = Value::kAbsent;     // [G * H]
  Value state_bias = Value::kAbsent;     // [G * H]
  Value state = Value::kAbsent;          // [B, R]
  Value cell = Value::kAbsent;           // [B, H]
  Value peepholes = Value::kAbsent;      // [G * H]
  Value projection = Value::kAbsent;     // [R, H]
  Value lengths = Value::kAbsent;        // [B]; later steps leave the state alone and give zeros
  bool reverse = false;
  bool batch_first = false;
  bool couples_gates = false;  // an LSTM's forget gate is 1 less its input gate
  float gate_limit = INFINITY;
  UnaryAttrs gate_activation = {UnaryFn::kSigmoid};
  UnaryAttrs activation = {UnaryFn::kTanh};       // of the candidate, or of a simple layer's one gate
  UnaryAttrs cell_activation = {UnaryFn::kTanh};  // of an LSTM's cell, on its way to the state
};

struct RecurrentResults {
  Value outputs;  // [T, B, R], or with the batch first
  Value state;    // [B, R]
  Value cell;     // [B, H]; an LSTM's only
};

// x is [T, B, I], or with the batch first. The results have its type.
RecurrentResults recurrent(Builder& b, Value x, const RecurrentLayer& layer);

}  // namespace thimble::lower
