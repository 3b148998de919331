// The fused recurrent cells.
#include "import/common/arranging.h"
#include "import/common/lists.h"
#include "import/common/matrices.h"
#include "import/tensorflow/ops/loop.h"
#include "import/tensorflow/ops/mappings.h"
#include "import/tensorflow/ops/operands.h"

namespace thimble::tf {
namespace {

using enum UnaryFn;

Expr product(Builder& b, Value x, Value weights) { return {b, lower::matmul(b, x, weights, false, false)}; }

// The places of an LSTM's outputs.
enum LstmOutput : uint8_t { kCell = 1, kHidden = 6 };

struct Lstm {
  Lstm(const Lowering& node, bool is_v2)
      : forget_is_second(is_v2),
        forget_bias(is_v2 ? 0 : node.real("forget_bias", 1)),
        clip(node.real("cell_clip", is_v2 ? 0 : 3)),
        has_peepholes(node.flag("use_peephole")) {}

  // All seven outputs, from the gates' weighted sums. The peepholes are the input, forget and output gates'.
  Values step(Builder& b, Value sums, Value previous_cell, std::span<const Value> peepholes) const {
    const Values parts = lower::split(b, sums, 4, -1);
    const auto gate = [&](Expr sum, Expr cell, size_t peephole) {
      return (has_peepholes ? sum + cell * peepholes[peephole] : sum).apply(kSigmoid);
    };
    const Expr before(b, previous_cell);
    const Expr input = gate({b, parts[0]}, before, 0);
    const Expr forget = gate(Expr(b, parts[forget_is_second ? 1 : 2]) + forget_bias, before, 1);
    const Expr candidate = Expr(b, parts[forget_is_second ? 2 : 1]).apply(kTanh);
    Expr cell = candidate * input + before * forget;
    if (clip > 0) cell = cell.clamp(-clip, clip);
    const Expr output = gate({b, parts[3]}, cell, 2);
    const Expr squashed = cell.apply(kTanh);
    return {input, cell, forget, output, candidate, squashed, squashed * output};
  }

  bool forget_is_second;
  float forget_bias;
  float clip;
  bool has_peepholes;
};

Values lstm_block_cell(Lowering& node) {
  const Expr sums = product(node.b, node.b.concat({node.input(0), node.input(2)}, 1), node.input(3)) + node.input(7);
  return Lstm(node, false).step(node.b, sums, node.input(1), node.inputs(4, 3));
}

// The loop keeps only the cell and hidden states. The gates, which few graphs use, are worked out from those after it.
template <bool kIsV2>
Values block_lstm(Lowering& node) {
  Builder& b = node.b;
  const Lstm lstm(node, kIsV2);
  const Expr weights = operand(node, 4);
  const Expr units = (weights.size(1) / 4).flat();
  const Values by_source = lower::split(b, weights, 2, 0, b.concat({b.ints({-1}), units}, 0));
  const Expr from_input = product(b, node.input(1), by_source[0]) + node.input(8);
  const Value state_shape = b.shape(node.input(2));
  const Value unset = lower::resize_list(b, lower::empty_list(b, state_shape), b.dim(node.input(1), 0));

  enum Place : uint8_t { kLastCell, kLastHidden, kCells, kHiddens, kFromInput, kWeights, kPeepholes };
  const auto advance = [&](Builder& inner, Value step, const Values& values) -> Values {
    const Expr sums = product(inner, values[kLastHidden], values[kWeights]) + inner.gather(values[kFromInput], step);
    const Values next = lstm.step(inner, sums, values[kLastCell], std::span(values).subspan(kPeepholes));
    return {next[kCell], next[kHidden], lower::write_list(inner, {}, values[kCells], next[kCell], step),
            lower::write_list(inner, {}, values[kHiddens], next[kHidden], step)};
  };
  Values last = repeat(b, operand(node, 0).to(DType::kInt32), {node.input(2), node.input(3), unset, unset},
                       {from_input, by_source[1], node.input(5), node.input(6), node.input(7)}, advance);
  for (const Place all : {kCells, kHiddens}) {
    last[all] = lower::read_list(b, ListPart::kSlices, weights.type(), last[all], Value::kAbsent, state_shape)[0];
    b.assume_dims(last[all],
                  {b.static_dim(node.input(1), 0), b.static_dim(node.input(2), 0), b.static_dim(node.input(2), 1)});
  }

  const auto previous = [&](Place all, size_t first) {
    return b.slice(b.concat({operand(node, first).unsqueeze({0}), last[all]}, 0), 0, 0, -1);
  };
  const Expr sums = from_input + product(b, previous(kHiddens, 3), by_source[1]);
  Values outputs = lstm.step(b, sums, previous(kCells, 2), node.inputs(5, 3));
  outputs[kCell] = last[kCells];
  outputs[kHidden] = last[kHiddens];
  return outputs;
}

Values gru_block_cell(Lowering& node) {
  Builder& b = node.b;
  const Expr previous = operand(node, 1);
  const auto weigh = [&](Value hidden, size_t weights) {
    return product(b, b.concat({node.input(0), hidden}, 1), node.input(weights)) + node.input(weights + 2);
  };
  const Values gates = lower::split(b, weigh(previous, 2).apply(kSigmoid), 2, 1);
  const Expr candidate = weigh(previous * gates[0], 3).apply(kTanh);
  return {gates[0], gates[1], candidate, (previous - candidate) * gates[1] + candidate};
}

constexpr const char* kLstmOutputs = "i cs f o ci co h";

constexpr Mapping kMappings[] = {
    {"BlockLSTM", block_lstm<false>, kLstmOutputs},
    {"BlockLSTMV2", block_lstm<true>, kLstmOutputs},
    {"GRUBlockCell", gru_block_cell, "r u c h"},
    {"LSTMBlockCell", lstm_block_cell, kLstmOutputs},
};

}  // namespace

Mappings recurrent_mappings() { return kMappings; }

}  // namespace thimble::tf
