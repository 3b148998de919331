// Recurrent(gates, weights, state, cell, ...): (outputs, state, cell) of a recurrent layer over a whole sequence.
//
// `gates` [B, T, G * H] is the layer's input times its weights, plus the bias: a FullyConnected does that for all steps
// at once. Each step adds state [B, R] times `weights` [R, G * H]. A simple layer has one gate, whose activation is the
// new state. An LSTM has the gates (forget, candidate, output, input); a coupled one takes 1 - forget for the last.
//
// A GRU has the gates (reset, update, recalled, candidate), and its weights leave out the last. Its candidate is the
// activation of candidate + reset * recalled or, in kGruResetFirst, of candidate + recalled, with the reset gate
// multiplying the state before that is added to `recalled`.
//
// With lengths [B], each sequence has only that many steps, and zeros as its later outputs.
//
// The other optional inputs are an LSTM's. Peepholes [G * H] multiply the cell [B, H] into the gates. With a norm scale
// and bias [G * H], each gate is brought to mean 0 and variance 1 first. A projection [H, R] and its bias [R] make the
// state.
//
// The two matrices are float32, or int8 with a scale for each column; the state and cell are any real type; the rest is
// float32. The outputs [B, T, R] are the states, and are encoded alike. A quantized state or cell is requantized at
// each step. One that has the wrong batch size is taken as zeros, so that a model which keeps them can be resized.
#pragma once

#include "base/function_ref.h"
#include "ops/elementwise.h"
#include "ops/op.h"

namespace thimble {

enum class RecurrentCell : int32_t { kSimple, kLstm, kCoupledLstm, kGru, kGruResetFirst, kCount };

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
  kRecurrentLengths,
};

struct RecurrentAttrs {
  RecurrentCell cell = RecurrentCell::kLstm;
  UnaryAttrs activation = {UnaryFn::kTanh};  // one for which is_recurrent_activation holds
  int32_t time_major = 0;                    // the gates and outputs are [T, B, ...]
  int32_t reverse = 0;                       // starts from the last step
  float gate_limit = INFINITY;               // these three bound magnitudes
  float cell_limit = INFINITY;
  float projection_limit = INFINITY;
  float hidden_step = 0;  // if not 0, what the projection multiplies is rounded to whole steps
  UnaryAttrs gate_activation = {UnaryFn::kSigmoid};
  UnaryAttrs cell_activation = {UnaryFn::kCount};  // of an LSTM's cell; kCount stands for `activation`
};

constexpr bool is_recurrent_activation(UnaryFn function) {
  return function == UnaryFn::kTanh || function == UnaryFn::kSigmoid || function == UnaryFn::kClamp ||
         function == UnaryFn::kHardSigmoid || function == UnaryFn::kLeakyRelu;
}

// Where the time goes, for a backend that has faster forms.
struct RecurrentMath {
  // Adds x times the matrix's columns from `first` on to the same sums.
  FunctionRef<void(std::span<const float> x, const Tensor& matrix, std::span<float> sums, size_t first)> add_product;
  FunctionRef<void(std::span<float> values, const UnaryAttrs& activation)> activate;
};

Status run_recurrent(const Node& node, const RecurrentMath& math, Pool& scratch);

}  // namespace thimble
