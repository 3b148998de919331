#include "import/common/recurrent.h"

#include "import/common/arranging.h"
#include "import/common/expression.h"
#include "import/common/refusal.h"
#include "import/common/shapes.h"
#include "ops/conv.h"
#include "ops/recurrent.h"

namespace thimble::lower {
namespace {

constexpr Value kAbsent = Value::kAbsent;

bool is_gru(const RecurrentLayer& layer) {
  return layer.kind == CellKind::kGru || layer.kind == CellKind::kGruResetFirst;
}

Value as_float(Builder& b, Value x) { return x == kAbsent ? x : b.cast(x, DType::kFloat32); }

// An LSTM's rows in the order of the operator's gates.
Value reordered(Builder& b, const RecurrentLayer& layer, Value rows) {
  if (rows == kAbsent || layer.kind != CellKind::kLstm) return as_float(b, rows);
  const Values gates = split(b, as_float(b, rows), 4, 0);
  // 1 - sigmoid(x) is sigmoid(-x).
  if (layer.couples_gates) return b.concat({-Expr(b, gates[0]), gates[2], gates[3]}, 0);
  return b.concat({gates[1], gates[2], gates[3], gates[0]}, 0);
}

// A GRU's rows, with zeros for the gate at `place`.
Value with_empty_gate(Builder& b, Value rows, int place) {
  Values gates = split(b, rows, 3, 0);
  gates.insert(gates.begin() + place, zeros_like(b, gates[0]));
  return b.concat(gates, 0);
}

Value input_gates(Builder& b, Value x, const RecurrentLayer& layer) {
  const auto arranged = [&](Value given, int empty_gate) {
    const Value rows = reordered(b, layer, given);
    return is_gru(layer) && rows != kAbsent ? with_empty_gate(b, rows, empty_gate) : rows;
  };
  const Value weights = arranged(layer.input_weights, 2);
  const Value own = arranged(layer.input_bias, 2);
  const Value other = arranged(layer.state_bias, 3);
  const Value bias = own == kAbsent ? other : other == kAbsent ? own : b.add(own, other);
  return b.emit(Op::kFullyConnected, FullyConnectedAttrs{}, {as_float(b, x), weights, bias});
}

RecurrentAttrs attrs_of(const RecurrentLayer& layer) {
  for (const UnaryAttrs& activation : {layer.gate_activation, layer.activation, layer.cell_activation}) {
    if (!is_recurrent_activation(activation.function)) throw Refusal{"a recurrent layer with this activation"};
  }
  const bool is_coupled = layer.kind == CellKind::kLstm && layer.couples_gates;
  if (is_coupled && layer.gate_activation.function != UnaryFn::kSigmoid)
    throw Refusal{"coupled gates that are not sigmoids"};
  constexpr RecurrentCell kCells[] = {RecurrentCell::kSimple, RecurrentCell::kLstm, RecurrentCell::kGru,
                                      RecurrentCell::kGruResetFirst};
  return {.cell = is_coupled ? RecurrentCell::kCoupledLstm : kCells[static_cast<size_t>(layer.kind)],
          .activation = layer.activation,
          .time_major = layer.batch_first ? 0 : 1,
          .reverse = layer.reverse ? 1 : 0,
          .gate_limit = layer.gate_limit,
          .gate_activation = layer.gate_activation,
          .cell_activation = layer.cell_activation};
}

}  // namespace

RecurrentResults recurrent(Builder& b, Value x, const RecurrentLayer& layer) {
  x = with_rank(b, x, 3);
  const int batch_axis = layer.batch_first ? 0 : 1;
  const Value projection = layer.projection == kAbsent ? kAbsent : b.transpose(as_float(b, layer.projection), {1, 0});
  const Value weights = b.transpose(reordered(b, layer, layer.state_weights), {1, 0});
  const Value cell_rows = projection == kAbsent ? weights : projection;
  // The operator takes a state of the wrong size for zeros, so the reshape is what refuses one.
  const auto first = [&](Value given, Value rows) {
    return given == kAbsent ? b.scalar(0)
                            : b.reshape(as_float(b, given), b.concat({b.dim(x, batch_axis), b.dim(rows, 0)}, 0));
  };
  const Values made =
      b.emit_many(Op::kRecurrent, encode_attrs(attrs_of(layer)),
                  {input_gates(b, x, layer), weights, first(layer.state, weights), first(layer.cell, cell_rows),
                   reordered(b, layer, layer.peepholes), kAbsent, kAbsent, projection, kAbsent, layer.lengths},
                  std::vector<Encoding>(3, DType::kFloat32));
  b.assume_dims(made[0], {b.static_dim(x, 0), b.static_dim(x, 1), b.static_dim(weights, 0)});
  b.assume_dims(made[1], {b.static_dim(x, batch_axis), b.static_dim(weights, 0)});
  b.assume_dims(made[2], {b.static_dim(x, batch_axis), b.static_dim(cell_rows, 0)});
  return {b.cast(made[0], b.encoding(x)), b.cast(made[1], b.encoding(x)), b.cast(made[2], b.encoding(x))};
}

}  // namespace thimble::lower
