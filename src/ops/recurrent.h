// Recurrent(gates, weights, state, cell, ...): (outputs, state, cell) of a recurrent layer over a whole sequence.
//
// `gates` [B, T, G * H] is the layer's input times its weights, plus the bias: a FullyConnected does that for all steps
// at once. Each step adds state [B, R] times `weights` [R, G * H]. A simple layer has one gate, whose activation is the
// new state. An LSTM has the gates (forget, candidate, output, input); a coupled one takes 1 - forget for the last.
//
// The optional inputs are an LSTM's. Peepholes [G * H] multiply the cell [B, H] into the gates. With a norm scale and
// bias [G * H], each gate is brought to mean 0 and variance 1 first. A projection [H, R] and its bias [R] make the
// state.
//
// The two matrices are float32, or int8 with a scale for each column; the state and cell are any real type; the rest is
// float32. The outputs [B, T, R] are the states, and are encoded alike. A quantized state or cell is requantized at
// each step. One that has the wrong batch size is taken as zeros, so that a model which keeps them can be resized.
#pragma once

#include "ops/elementwise.h"

namespace thimble {

enum class RecurrentCell : int32_t { kSimple, kLstm, kCoupledLstm, kCount };

enum RecurrentInput : uint8_t {
  kRecurrentGates,
  kRecurrentWeights,
  kRecurrentState,
  kRecurrentCell,
  kRecurrentPeepholes,
  kRecurrentNormScale,
  kRecurrentNormBias,
  kRecurrentProjection,
  kRecurrentProjectionBias,
};

struct RecurrentAttrs {
  RecurrentCell cell = RecurrentCell::kLstm;
  UnaryAttrs activation = {UnaryFn::kTanh};  // kTanh or kClamp
  int32_t time_major = 0;                    // the gates and outputs are [T, B, ...]
  int32_t reverse = 0;                       // starts from the last step
  float gate_limit = INFINITY;               // these three bound magnitudes
  float cell_limit = INFINITY;
  float projection_limit = INFINITY;
  float hidden_step = 0;  // if not 0, what the projection multiplies is rounded to whole steps
};

}  // namespace thimble
