#include "backends/opencl/epilogue.h"

#include "backends/opencl/formulas.h"
#include "ops/conv.h"
#include "ops/elementwise.h"

namespace thimble::opencl {
namespace {

const Node* free_reader(const Planner& planner, const Node& node) {
  const Node* reader = planner.sole_reader(node.output());
  return reader != nullptr && !planner.is_covered(*reader) ? reader : nullptr;
}

bool adds_residual(const Node& node, const Tensor& own) {
  if (node.op != Op::kBinary || node.attrs<BinaryAttrs>().function != BinaryFn::kAdd) return false;
  const auto is_alike = [&](const Tensor& other) {
    return other.shape == own.shape && (is_float32(own) ? is_float32(other) : other.is_quantized_8bit());
  };
  return is_alike(node.input(0)) && is_alike(node.input(1)) && is_alike(node.output());
}

bool activates(const Node& node, const Tensor& own) {
  const FormulaRow* row = find_formula(node, false);
  if (row == nullptr || row->family != Family::kActivation || &node.input(0) != &own) return false;
  if (!is_float32(own) || !is_float32(node.output()) || node.output().shape != own.shape) return false;
  const Tensor* second = node.optional_input(1);
  if (second == nullptr) return true;
  const bool is_by_channel =
      second->elements() == 1 || (second->elements() == own.shape.back() && second->shape.back() == own.shape.back());
  return is_float32(*second) && is_by_channel && node.attrs<BinaryAttrs>().clamp.is_open();
}

}  // namespace

Fused fuse(const Planner& planner, const Node& node) {
  Fused fused = {&node};
  if (node.op != Op::kConv && node.op != Op::kTransposeConv && node.op != Op::kFullyConnected) return fused;
  const Node* next = free_reader(planner, node);
  if (next != nullptr && adds_residual(*next, node.output())) {
    fused.sum = next;
    next = free_reader(planner, *next);
  }
  if (next != nullptr && activates(*next, fused.last().output())) fused.formula = next;
  return fused;
}

Epilogue::Epilogue(const Operand& result) : y(result) {
  finish.low = -INFINITY;
  finish.high = INFINITY;
  finish.formula = kNoFormula;
  finish.output = result.format;
}

Status Epilogue::take(Recorder& recorder, const Fused& fused, const Clamp& clamp, bool may_be_halves) {
  const Node& node = *fused.first;
  if (node.input(1).is_quantized()) THIMBLE_TRY(take_scales(recorder, node));
  if (const Tensor* given = node.optional_input(2)) {
    bias = recorder.read_wide(*given);
    finish.has_bias = 1;
  }
  const Format own = bounded(format_of(node.output()), clamp);
  finish.low = own.low;
  finish.high = own.high;
  if (fused.sum != nullptr) take_sum(recorder, *fused.sum, node.output());
  if (fused.formula != nullptr) {
    finish.formula = formula_of(*find_formula(*fused.formula, false), *fused.formula);
    if (const Tensor* second = fused.formula->optional_input(1)) {
      operand = recorder.read_wide(*second);
      finish.has_operand = 1;
      finish.operand_step = second->elements() > 1 ? 1 : 0;
    }
  }
  y = recorder.write(fused.last().output(), may_be_halves);
  finish.output = y.format;
  return {};
}

Status Epilogue::take_scales(Recorder& recorder, const Node& node) {
  const Tensor& weights = node.input(1);
  finish.scale_step = weights.quantization.count > 1 ? 1 : 0;
  // One scale is repeated to fill a vector.
  const int count = finish.zeros_start = finish.scale_step != 0 ? weights.quantization.count : kPanelWidth;
  Array<float> table;
  THIMBLE_TRY(table.create(2 * static_cast<size_t>(count)));
  for (int channel = 0; channel < count; ++channel) {
    table[channel] = is_quantized_conv(node) ? conv_multiplier(node, channel) : weights.quantization.scale(channel);
    table[count + channel] = static_cast<float>(weights.quantization.zero_point(channel) + format_of(weights).flip);
  }
  scales = recorder.table(std::as_bytes(table.span()));
  return {};
}

void Epilogue::take_sum(Recorder& recorder, const Node& sum, const Tensor& own) {
  const auto attrs = sum.attrs<BinaryAttrs>();
  const Tensor& other = sum.input(&sum.input(0) == &own ? 1 : 0);
  const Format bounds = bounded(format_of(sum.output()), attrs.clamp);
  residual = recorder.read(other);
  finish.has_residual = 1;
  finish.residual = residual.format;
  finish.own_scale = 1;
  finish.sum_low = bounds.low;
  finish.sum_high = bounds.high;
  if (!own.is_quantized()) return;
  const QuantizedBinary rule(attrs, own, other, sum.output());
  finish.own_scale = rule.a_scale;
  finish.residual.scale = rule.b_scale;
}

}  // namespace thimble::opencl
