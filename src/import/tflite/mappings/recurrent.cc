#include "import/tflite/mappings/recurrent.h"

#include "import/common/arranging.h"
#include "import/common/matrices.h"
#include "import/common/shapes.h"
#include "import/tflite/mappings/layers.h"
#include "ops/recurrent.h"

namespace thimble::tflite {
namespace {

// An integer LSTM holds its gates in 16 bits, 12 of them after the point.
constexpr float kIntegerGateLimit = 8;
constexpr size_t kNone = SIZE_MAX;

Value real_input(const Lowering& node, size_t index) {
  if (!node.has_input(index)) return Value::kAbsent;
  Builder& b = node.b;
  const Value stored = dynamic_range_input(node, index);
  const bool is_wide = is_integer(b.type(stored)) && element_size(b.type(stored)) > 2;
  return b.cast(is_wide ? reinterpret(b, stored, stated_encoding(node.input_tensor(index))) : stored, DType::kFloat32);
}

// These inputs, one below another. They stay int8 if all are, with a scale for each row.
Value stack_matrices(const Lowering& node, const std::vector<size_t>& indices) {
  Builder& b = node.b;
  Encoding stacked = DType::kInt8;
  Values parts;
  for (const size_t index : indices) {
    const Value part = dynamic_range_input(node, index);
    const Encoding& encoding = b.encoding(part);
    if (encoding.type != DType::kInt8 || !encoding.is_quantized() || encoding.axis != 0 || !b.is_constant(part)) break;
    const size_t scales = encoding.scales.size();
    for (int64_t row = 0; row < b.static_dim(part, 0); ++row) stacked.scales.push_back(encoding.scales[row % scales]);
    parts.push_back(reinterpret(b, part, DType::kInt8));
  }
  stacked.zero_points.resize(stacked.scales.size());
  if (parts.size() == indices.size()) return reinterpret(b, b.concat(parts, 0), stacked);
  parts.clear();
  for (const size_t index : indices) parts.push_back(real_input(node, index));
  return b.concat(parts, 0);
}

// Where one direction's tensors are among a node's inputs.
struct Places {
  size_t weights;  // the input's, then the recurrent ones, and so on in the operator's order
  size_t state;
  size_t extra_weights = kNone;  // for a bidirectional layer's second input
  size_t norms = kNone;
};

// What a layer reads.
struct Sequence {
  Value x;
  Value extra = Value::kAbsent;
  bool time_major = false;
  bool reverse = false;
};

// For each gate in Recurrent's order, its tensor in a run of inputs that is in TFLite's: input, forget, cell, output.
std::vector<size_t> by_gate(size_t first, RecurrentCell cell) {
  if (cell == RecurrentCell::kSimple) return {first};
  std::vector<size_t> indices = {first + 1, first + 2, first + 3, first};
  indices.resize(cell == RecurrentCell::kLstm ? 4 : 3);
  return indices;
}

Value stack_vectors(const Lowering& node, const std::vector<size_t>& indices) {
  Values parts;
  for (const size_t index : indices) {
    expect(node.has_input(index) || index == kNone, "it lacks input {}", index);
    parts.push_back(index != kNone ? real_input(node, index) : lower::zeros_like(node.b, parts.front()));
  }
  return node.b.concat(parts, 0);
}

Value input_gates(const Lowering& node, const Sequence& sequence, const Places& places, RecurrentCell cell, Value bias,
                  float limit) {
  Builder& b = node.b;
  const Value x = b.cast(sequence.x, DType::kFloat32);
  const Value gates =
      dense(b, x, stack_matrices(node, by_gate(places.weights, cell)), bias, DType::kFloat32, {-limit, limit});
  if (sequence.extra == Value::kAbsent) return gates;
  const Value weights = stack_matrices(node, by_gate(places.extra_weights, cell));
  return b.add(gates, dense(b, sequence.extra, weights, Value::kAbsent, DType::kFloat32));
}

Value run_layer(const Lowering& node, const Sequence& sequence, const Places& places, RecurrentAttrs attrs,
                const Values& inputs) {
  Builder& b = node.b;
  attrs.time_major = sequence.time_major ? 1 : 0;
  attrs.reverse = sequence.reverse ? 1 : 0;
  const Encoding state = b.encoding(inputs[kRecurrentState]);
  const Values results =
      b.emit_many(Op::kRecurrent, encode_attrs(attrs), inputs, {state, state, b.encoding(inputs[kRecurrentCell])});
  node.update_input(places.state, results[1]);
  if (attrs.cell != RecurrentCell::kSimple) node.update_input(places.state + 1, results[2]);
  b.assume_dims(results[0], Dims(3, kUnknownDim));
  return results[0];
}

Value rnn_layer(const Lowering& node, const Sequence& sequence, const Places& places, Activation activation) {
  const RecurrentAttrs attrs = {.cell = RecurrentCell::kSimple, .activation = unary_of(activation)};
  const Value gates = input_gates(node, sequence, places, attrs.cell, real_input(node, places.weights + 2), INFINITY);
  const Value weights = node.b.transpose(stack_matrices(node, {places.weights + 1}), {1, 0});
  const Value state = node.input(places.state);
  return run_layer(node, sequence, places, attrs, {gates, weights, state, state});
}

Value lstm_recurrent_weights(const Lowering& node, const std::vector<size_t>& indices) {
  Builder& b = node.b;
  if (node.input_tensor(indices[0]).shape.size() != 1) return b.transpose(stack_matrices(node, indices), {1, 0});
  Values diagonals;
  for (const size_t index : indices) diagonals.push_back(lower::matrix_diag(b, real_input(node, index)));
  return b.concat(diagonals, 1);
}

Value lstm_layer(const Lowering& node, const Sequence& sequence, const Places& places) {
  // How far each run of tensors is from the first.
  enum Offset : uint8_t { kRecurrent = 4, kPeepholes = 8, kBiases = 11, kProjection = 15, kProjectionBias = 16 };
  constexpr size_t kHidden = 4;  // the intermediate that an integer LSTM's projection multiplies
  const auto limit = [](float clip) { return clip > 0 ? clip : INFINITY; };
  const size_t first = places.weights;
  RecurrentAttrs attrs = {.cell = node.has_input(first) ? RecurrentCell::kLstm : RecurrentCell::kCoupledLstm,
                          .activation = unary_of(node[options::Lstm::kActivation]),
                          .cell_limit = limit(node[options::Lstm::kCellClip]),
                          .projection_limit = limit(node[options::Lstm::kProjectionClip])};
  if (node.b.encoding(sequence.x).is_quantized()) {
    attrs.activation = {UnaryFn::kTanh};
    attrs.gate_limit = kIntegerGateLimit;
    const Encoding hidden =
        node.op.intermediates.size() == kHidden + 1 ? encoding_of(node.intermediate(kHidden)) : Encoding();
    if (hidden.is_quantized()) attrs.hidden_step = hidden.scales[0];
  }

  Values inputs(kRecurrentProjectionBias + 1, Value::kAbsent);
  const Value bias = stack_vectors(node, by_gate(first + kBiases, attrs.cell));
  if (places.norms != kNone && node.has_input(places.norms + 1)) {
    inputs[kRecurrentGates] = input_gates(node, sequence, places, attrs.cell, Value::kAbsent, INFINITY);
    inputs[kRecurrentNormScale] = stack_vectors(node, by_gate(places.norms, attrs.cell));
    inputs[kRecurrentNormBias] = bias;
  } else {
    inputs[kRecurrentGates] = input_gates(node, sequence, places, attrs.cell, bias, attrs.gate_limit);
  }
  inputs[kRecurrentWeights] = lstm_recurrent_weights(node, by_gate(first + kRecurrent, attrs.cell));
  inputs[kRecurrentState] = node.input(places.state);
  inputs[kRecurrentCell] = node.input(places.state + 1);
  if (const size_t peepholes = first + kPeepholes; node.has_input(peepholes + 2)) {
    // The candidate has none.
    std::vector<size_t> indices = {peepholes + 1, kNone, peepholes + 2, peepholes};
    indices.resize(by_gate(0, attrs.cell).size());
    inputs[kRecurrentPeepholes] = stack_vectors(node, indices);
  }
  if (node.has_input(first + kProjection)) {
    inputs[kRecurrentProjection] = node.b.transpose(stack_matrices(node, {first + kProjection}), {1, 0});
    inputs[kRecurrentProjectionBias] = real_input(node, first + kProjectionBias);
  }
  return run_layer(node, sequence, places, attrs, inputs);
}

constexpr Places kRnnPlaces = {.weights = 1, .state = 4};
constexpr Places kLstmPlaces = {.weights = 1, .state = 18, .norms = 20};

// A second input that has no weights of its own is what the backward layer reads.
template <class Layer>
Values both_directions(const Lowering& node, size_t extra_input, const Places& forward, const Places& backward,
                       bool time_major, bool merges, const Layer& layer) {
  const Value x = node.input(0);
  const Value second = node.optional_input(extra_input);
  const bool has_weights = node.has_input(backward.extra_weights + (node.op.inputs.size() > 12 ? 1 : 0));
  const Value extra = has_weights ? second : Value::kAbsent;
  const Value backward_x = has_weights || second == Value::kAbsent ? x : second;
  const Values outputs = {layer(Sequence{x, extra, time_major, false}, forward),
                          layer(Sequence{backward_x, extra, time_major, true}, backward)};
  return merges ? Values{node.b.concat(outputs, -1)} : outputs;
}

// One step, with one matrix for the input and the state together. Its gates are (input, candidate, forget, output).
Values basic_lstm(Lowering& node) {
  Builder& b = node.b;
  const Value x = node.input(0);
  const Value joined = b.concat({x, reinterpret(b, node.input(1), b.encoding(x))}, -1);
  const Value sums = dense(b, joined, node.input(2), real_input(node, 3), DType::kFloat32);
  const Values gates = lower::split(b, sums, 4, -1);
  const auto sigmoid = [&](Value gate) { return b.unary(UnaryFn::kSigmoid, gate); };
  const Value cell = b.add(b.multiply(sigmoid(gates[0]), b.unary(UnaryFn::kTanh, gates[1])),
                           b.multiply(sigmoid(gates[2]), b.cast(node.input(4), DType::kFloat32)));
  const Value state = b.cast(b.multiply(sigmoid(gates[3]), b.unary(UnaryFn::kTanh, cell)), node.output(0));
  const Value stored_cell = b.cast(cell, node.output(1));
  node.update_input(1, state);
  node.update_input(4, stored_cell);
  return {state, stored_cell, joined, sums};
}

}  // namespace

Values rnn(Lowering& node) {
  const Sequence step = {node.b.unsqueeze(node.input(0), {1})};
  return {node.b.squeeze(rnn_layer(node, step, kRnnPlaces, node[options::Fused::kActivation]), {1})};
}

Values sequence_rnn(Lowering& node) {
  const Sequence sequence = {.x = node.input(0), .time_major = node[options::SequenceRnn::kTimeMajor]};
  return {rnn_layer(node, sequence, kRnnPlaces, node[options::SequenceRnn::kActivation])};
}

Values bidirectional_rnn(Lowering& node) {
  using Options = options::SequenceRnn;
  const auto layer = [&](const Sequence& sequence, const Places& places) {
    return rnn_layer(node, sequence, places, node[Options::kActivation]);
  };
  return both_directions(node, 9, {.weights = 1, .state = 4, .extra_weights = 10},
                         {.weights = 5, .state = 8, .extra_weights = 11}, node[Options::kTimeMajor],
                         node[Options::kMergesOutputs], layer);
}

Values lstm(Lowering& node) {
  if (node[options::Lstm::kIsBasic]) return basic_lstm(node);
  return {node.b.squeeze(lstm_layer(node, {node.b.unsqueeze(node.input(0), {1})}, kLstmPlaces), {1})};
}

Values sequence_lstm(Lowering& node) {
  return {lstm_layer(node, {.x = node.input(0), .time_major = node[options::SequenceLstm::kTimeMajor]}, kLstmPlaces)};
}

Values bidirectional_lstm(Lowering& node) {
  using Options = options::BidirectionalLstm;
  const auto layer = [&](const Sequence& sequence, const Places& places) { return lstm_layer(node, sequence, places); };
  return both_directions(node, 39, {.weights = 1, .state = 35, .extra_weights = 40},
                         {.weights = 18, .state = 37, .extra_weights = 44}, node[Options::kTimeMajor],
                         node[Options::kMergesOutputs], layer);
}

// Each filter remembers its last few responses to the input, and weighs them by their age.
Values svdf(Lowering& node) {
  Builder& b = node.b;
  const int32_t rank = node[options::Svdf::kRank];
  const int64_t memory = node.channels(2);
  expect(rank > 0 && memory > 0, "its rank and memory must be positive");
  const Value x = node.input(0);
  const Value before = node.input(4);
  const Value batch = b.dim(x, 0);
  const Value newest = dense(b, x, weights_input(node, 1, x), Value::kAbsent, b.encoding(before));
  const Value kept = b.slice(b.reshape(before, b.concat({batch, b.ints({-1, memory})}, 0)), 2, 1, memory);
  const Value state = b.concat({kept, b.unsqueeze(newest, {2})}, 2);
  node.update_input(4, b.reshape(state, b.shape(before)));

  const Value weighed = b.multiply(b.cast(state, DType::kFloat32), real_input(node, 2));
  Value sums = b.reduce(ReduceFn::kSum, b.reshape(weighed, b.concat({batch, b.ints({-1, rank * memory})}, 0)),
                        b.ints({2}), false);
  if (node.has_input(3)) sums = b.add(sums, real_input(node, 3));
  // LiteRT's integer kernel leaves the activation to the output's range.
  return {node.output().is_quantized() ? sums : activate(b, sums, node[options::Svdf::kActivation])};
}

}  // namespace thimble::tflite
