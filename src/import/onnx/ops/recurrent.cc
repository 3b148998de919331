// RNN, GRU and LSTM.
#include "import/common/recurrent.h"
#include "import/common/arranging.h"
#include "import/onnx/mappings.h"
#include "import/onnx/ops/layers.h"

namespace thimble::onnx {
namespace {

using lower::CellKind;

// The node's activations in turn, each with the next of the alphas and betas that it uses.
class Activations {
 public:
  explicit Activations(const Lowering& node)
      : names_(node.texts("activations")),
        alphas_(node.reals("activation_alpha")),
        betas_(node.reals("activation_beta")) {}

  UnaryAttrs take(UnaryAttrs fallback) {
    if (names_.empty()) return fallback;
    expect(next_ < names_.size(), "it has too few activations");
    std::string name = names_[next_++];
    for (char& letter : name) letter = static_cast<char>(letter | 0x20);
    if (name == "sigmoid") return {UnaryFn::kSigmoid};
    if (name == "tanh") return {UnaryFn::kTanh};
    if (name == "relu") return {UnaryFn::kClamp, 0, INFINITY};
    if (name == "leakyrelu") return {UnaryFn::kLeakyRelu, take_number(alphas_, 0.01F)};
    if (name == "hardsigmoid") return {UnaryFn::kHardSigmoid, take_number(alphas_, 0.2F), take_number(betas_, 0.5F)};
    if (name == "affine" && take_number(alphas_, 1) == 1 && take_number(betas_, 0) == 0)
      return {UnaryFn::kClamp, -INFINITY, INFINITY};
    Lowering::refuse("activation " + names_[next_ - 1]);
  }

 private:
  static float take_number(std::vector<float>& numbers, float fallback) {
    if (numbers.empty()) return fallback;
    const float number = numbers.front();
    numbers.erase(numbers.begin());
    return number;
  }

  std::vector<std::string> names_;
  std::vector<float> alphas_;
  std::vector<float> betas_;
  size_t next_ = 0;
};

// ONNX's gates are (input, output, forget, candidate) and (update, reset, candidate).
Value in_gate_order(Builder& b, CellKind kind, Value rows) {
  if (kind == CellKind::kSimple) return rows;
  const bool is_lstm = kind == CellKind::kLstm;
  const Values gates = lower::split(b, rows, is_lstm ? 4 : 3, 0);
  return b.concat(is_lstm ? Values{gates[0], gates[2], gates[3], gates[1]} : Values{gates[1], gates[0], gates[2]}, 0);
}

lower::RecurrentLayer layer_of(const Lowering& node, CellKind kind, Value input_weights, Value state_weights,
                               int direction) {
  Builder& b = node.b;
  const bool batch_first = node.flag("layout");
  const auto own = [&](Value both, int axis = 0) {
    return both == kAbsent ? both : Value(Expr(b, both).at(direction, axis));
  };
  lower::RecurrentLayer layer = {.kind = kind,
                                 .input_weights = in_gate_order(b, kind, own(input_weights)),
                                 .state_weights = in_gate_order(b, kind, own(state_weights)),
                                 .state = own(node.optional_input(5), batch_first ? 1 : 0),
                                 .cell = own(node.optional_input(6), batch_first ? 1 : 0),
                                 .lengths = node.optional_input(4),
                                 .batch_first = batch_first,
                                 .couples_gates = node.flag("input_forget"),
                                 .gate_limit = node.real("clip", INFINITY)};
  if (node.has_input(3)) {
    const Values halves = lower::split(b, own(node.input(3)), 2, 0);
    layer.input_bias = in_gate_order(b, kind, halves[0]);
    layer.state_bias = in_gate_order(b, kind, halves[1]);
  }
  if (kind == CellKind::kLstm && node.has_input(7)) {
    const Values gates = lower::split(b, own(node.input(7)), 3, 0);
    layer.peepholes = b.concat({gates[0], gates[2], lower::zeros_like(b, gates[0]), gates[1]}, 0);
  }
  return layer;
}

Operands recurrent(const Lowering& node, CellKind kind, Value input_weights, Value state_weights) {
  Builder& b = node.b;
  enum Direction : uint8_t { kForward, kReverse, kBoth };
  const auto way =
      node.choice<Direction>("direction", {{"forward", kForward}, {"reverse", kReverse}, {"bidirectional", kBoth}});
  Activations activations(node);
  Values outputs;
  Values states;
  Values cells;
  for (int direction = 0; direction < (way == kBoth ? 2 : 1); ++direction) {
    lower::RecurrentLayer layer = layer_of(node, kind, input_weights, state_weights, direction);
    layer.reverse = way == kReverse || direction == 1;
    if (kind != CellKind::kSimple) layer.gate_activation = activations.take(layer.gate_activation);
    layer.activation = activations.take(layer.activation);
    if (kind == CellKind::kLstm) layer.cell_activation = activations.take(layer.cell_activation);
    const lower::RecurrentResults results = lower::recurrent(b, node.input(0), layer);
    outputs.push_back(results.outputs);
    states.push_back(results.state);
    cells.push_back(results.cell);
  }
  const int axis = node.flag("layout") ? 1 : 0;
  return {lower::pack(b, outputs, axis + 1), lower::pack(b, states, axis), lower::pack(b, cells, axis)};
}

Operands simple(Lowering& node) { return recurrent(node, CellKind::kSimple, node.input(1), node.input(2)); }
Operands lstm(Lowering& node) { return lstm_with(node, node.input(1), node.input(2)); }

Operands gru(Lowering& node) {
  return recurrent(node, node.flag("linear_before_reset") ? CellKind::kGru : CellKind::kGruResetFirst, node.input(1),
                   node.input(2));
}

constexpr Mapping kMappings[] = {{"GRU", gru}, {"LSTM", lstm}, {"RNN", simple}};

}  // namespace

Mappings recurrent_mappings() { return kMappings; }

Operands lstm_with(const Lowering& node, Value input_weights, Value state_weights) {
  return recurrent(node, CellKind::kLstm, input_weights, state_weights);
}

}  // namespace thimble::onnx
