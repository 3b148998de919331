// Recurrent layers and cells, and packed sequences.
#include "import/common/recurrent.h"
#include "import/common/arranging.h"
#include "import/common/shapes.h"
#include "import/torch/aten/operands.h"
#include "import/torch/aten/ops/mappings.h"
#include "ops/indexing.h"

namespace thimble::torch {
namespace {

enum class Cell { kTanh, kRelu, kLstm, kGru };

lower::RecurrentLayer layer_of(Cell cell) {
  if (cell == Cell::kLstm || cell == Cell::kGru)
    return {cell == Cell::kLstm ? lower::CellKind::kLstm : lower::CellKind::kGru};
  return {.kind = lower::CellKind::kSimple,
          .activation = cell == Cell::kTanh ? UnaryAttrs{UnaryFn::kTanh} : UnaryAttrs{UnaryFn::kClamp, 0, INFINITY}};
}

// The state, and an LSTM's cell.
Values first_states(const Call& c, Cell cell, int rank) {
  const Values states = c.values("hx");
  expect(states.size() == (cell == Cell::kLstm ? 2 : 1), "{} states do not fit this layer", states.size());
  for (const Value state : states) require_rank(c, state, rank, rank);
  return states;
}

template <Cell kCell>
Datum step(Call& c) {
  const Values states = first_states(c, kCell, 2);
  require_rank(c, c.self(), 2, 2);
  require_same_type(c, c.self(), c.value("w_ih"));
  lower::RecurrentLayer layer = layer_of(kCell);
  layer.input_weights = c.value("w_ih");
  layer.state_weights = c.value("w_hh");
  layer.input_bias = c.optional("b_ih");
  layer.state_bias = c.optional("b_hh");
  layer.state = states[0];
  layer.cell = kCell == Cell::kLstm ? states[1] : Value::kAbsent;
  const lower::RecurrentResults next = lower::recurrent(c.b, c.self().unsqueeze({0}), layer);
  return kCell == Cell::kLstm ? c.tuple({next.state, next.cell}) : c.tensor(next.state);
}

// The outputs, the last states, and an LSTM's last cells.
Values run_layers(const Call& c, Cell cell, Value x, Value lengths) {
  Builder& b = c.b;
  if (c.flag("train") && !is_exactly(c["dropout"], 0))
    throw Error(unsupported("dropout between layers is not supported. Call eval() first"));
  const Values states = first_states(c, cell, 3);
  const Values parameters = c.values("params");
  const int directions = c.flag("bidirectional") ? 2 : 1;
  const int64_t layers = c.integer("num_layers");
  const int64_t each = layers > 0 ? std::ssize(parameters) / directions / layers : 0;
  const int64_t plain = c.flag("has_biases") ? 4 : 2;
  expect(each == plain || (each == plain + 1 && cell == Cell::kLstm), "{} weights do not fit {} layers",
         parameters.size(), layers);
  require_rank(c, x, 3, 3);
  require_same_type(c, x, parameters[0]);

  Values last_states;
  Values last_cells;
  Values outputs;
  for (int index = 0; index < layers * directions; ++index) {
    const Value* own = &parameters[static_cast<size_t>(index * each)];
    lower::RecurrentLayer layer = layer_of(cell);
    layer.input_weights = own[0];
    layer.state_weights = own[1];
    if (plain == 4) std::tie(layer.input_bias, layer.state_bias) = std::pair(own[2], own[3]);
    if (each > plain) layer.projection = own[plain];
    layer.state = c.expr(states[0]).at(index);
    if (cell == Cell::kLstm) layer.cell = c.expr(states[1]).at(index);
    layer.lengths = lengths;
    layer.reverse = index % directions == 1;
    layer.batch_first = c.flag("batch_first");
    const lower::RecurrentResults results = lower::recurrent(b, x, layer);
    last_states.push_back(results.state);
    last_cells.push_back(results.cell);
    outputs.push_back(results.outputs);
    if (std::ssize(outputs) == directions) x = b.concat(std::exchange(outputs, {}), -1);
  }
  Values results = {x, lower::pack(b, last_states, 0)};
  if (cell == Cell::kLstm) results.push_back(lower::pack(b, last_cells, 0));
  return results;
}

// A packed sequence holds the steps of [T, B, ...] that are within their sequence, in order.
class Packing {
 public:
  // From how many sequences reach each step.
  Packing(const Call& c, Expr batch_sizes)
      : c_(c),
        is_inside_(c.expr(lower::count_up(c.b, batch_sizes.at(0))) < batch_sizes.column()),
        places_(c.b.emit(Op::kNonZero, {}, {is_inside_}, kIndex)) {}

  Value lengths() const { return is_inside_.to(kIndex).reduce(ReduceFn::kSum, {0}); }
  Value pack(Value padded) const { return c_.b.emit(Op::kGatherNd, GatherNdAttrs{}, {padded, places_}); }
  Value unpack(Value data, Value padding) const {
    const Value blank = c_.b.broadcast(padding, shape_with(c_, data, 0, 1, c_.b.shape(is_inside_)));
    return c_.b.emit(Op::kScatterNd, ScatterAttrs{}, {blank, places_, data});
  }

 private:
  const Call& c_;
  Expr is_inside_;
  Value places_;
};

template <Cell kCell>
Datum over_padded(Call& c) {
  return c.tuple(run_layers(c, kCell, c.self(), Value::kAbsent));
}

template <Cell kCell>
Datum over_packed(Call& c) {
  const Packing packing(c, c.value("batch_sizes"));
  Values results = run_layers(c, kCell, packing.unpack(c.value("data"), c.value("data").with(0)), packing.lengths());
  results[0] = packing.pack(results[0]);
  return c.tuple(results);
}

Value time_first(const Call& c, Value x) { return c.flag("batch_first") ? lower::move_axis(c.b, x, 1, 0) : x; }

Datum pack_sequences(Call& c) {
  const Expr lengths = c.value("lengths");
  require_indices(c, lengths);
  const Expr steps = c.expr(lower::count_up(c.b, lengths.reduce_all(ReduceFn::kMax)));
  const Expr batch_sizes = (steps.column() < lengths).to(kIndex).reduce(ReduceFn::kSum, {1});
  return c.tuple({Packing(c, batch_sizes).pack(time_first(c, c.self())), batch_sizes});
}

Datum pad_sequences(Call& c) {
  const Expr data = c.value("data");
  const Expr padding = c.value("padding_value", data.type());
  const Packing packing(c, c.value("batch_sizes"));
  const Expr padded = c.expr(packing.unpack(data, padding));
  const Expr added = (c.value("total_length") - padded.size(0)).max(0);
  return c.tuple({time_first(c, lower::pad_axis(c.b, padded, 0, added.with(0), added, padding)), packing.lengths()});
}

constexpr const char* kPadded = "self hx params:l has_biases:b num_layers dropout train bidirectional batch_first";
constexpr const char* kPacked = "data batch_sizes:t hx params:l has_biases num_layers dropout train bidirectional";
constexpr const char* kOneStep = "self hx w_ih w_hh b_ih? b_hh?";

constexpr Mapping kMappings[] = {
    {"gru", kPacked, over_packed<Cell::kGru>},
    {"gru", kPadded, over_padded<Cell::kGru>},
    {"gru_cell", kOneStep, step<Cell::kGru>},
    {"lstm", kPacked, over_packed<Cell::kLstm>},
    {"lstm", kPadded, over_padded<Cell::kLstm>},
    {"lstm_cell", kOneStep, step<Cell::kLstm>},
    {"_pack_padded_sequence", "self lengths batch_first", pack_sequences},
    {"_pad_packed_sequence", "data batch_sizes batch_first padding_value total_length", pad_sequences},
    {"rnn_relu", kPacked, over_packed<Cell::kRelu>},
    {"rnn_relu", kPadded, over_padded<Cell::kRelu>},
    {"rnn_relu_cell", kOneStep, step<Cell::kRelu>},
    {"rnn_tanh", kPacked, over_packed<Cell::kTanh>},
    {"rnn_tanh", kPadded, over_padded<Cell::kTanh>},
    {"rnn_tanh_cell", kOneStep, step<Cell::kTanh>},
};

}  // namespace

Mappings recurrent_mappings() { return kMappings; }

}  // namespace thimble::torch
