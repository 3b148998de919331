// Plans Unary, Binary, Compare, Select and Cast.
#include "ops/elementwise.h"

#include "backends/cpu/unary.h"
#include "backends/opencl/formulas.h"
#include "backends/opencl/kernel_list.h"
#include "opencl_texts.h"
#include "ops/broadcast.h"

namespace thimble::opencl {
namespace {

constexpr Source kMap = {"map", {text::formula, text::map}};
constexpr Source kExact = {"exact", {text::exact}};
constexpr Source kLookUp = {"look_up", {text::look_up}};

bool is_plain_byte(const Tensor& tensor) {
  return (is_8bit(tensor.type) || tensor.type == DType::kBool) && !tensor.is_quantized();
}

bool is_exact(const Tensor& tensor) { return is_plain_byte(tensor) || is_index(tensor); }

bool all_inputs(const Node& node, bool (*holds)(const Tensor&)) {
  return std::all_of(node.inputs.begin(), node.inputs.end(), [&](const Tensor* input) { return holds(*input); });
}

Clamp clamp_of(const Node& node) { return node.op == Op::kBinary ? node.attrs<BinaryAttrs>().clamp : Clamp(); }

// A node's output and then its inputs.
struct Elementwise {
  Elementwise(Recorder& recorder, const Node& node, const FormulaRow& row) {
    const Shape& shape = node.output().shape;
    Shape strides[kWalkTensors];
    for (size_t index = 0; index + 1 < kWalkTensors; ++index) {
      const Tensor* input = node.optional_input(index);
      strides[index + 1] = broadcast_strides(input != nullptr ? input->shape : Shape(), shape);
      if (input == nullptr) continue;
      operands[index + 1] = row.family == Family::kInteger ? recorder.read_wide(*input) : recorder.read(*input);
    }
    // Squares and their kin would overflow halves, so only an activation's result may be stored so.
    operands[0] = recorder.write(node.output(), row.family == Family::kActivation && operands[1].is_halves());
    args.rows = rows_through(shape, {dense_strides(shape), strides[1], strides[2], strides[3]});
    args.operands = static_cast<int>(node.inputs.size());
    for (int index = 0; index < kWalkTensors; ++index) args.formats[index] = operands[index].format;
    args.formats[0] = bounded(args.formats[0], clamp_of(node));
    args.formula = formula_of(row, node);
    define_formulas(row.family == Family::kActivation ? Family::kCommon : row.family, &row, defines);
  }

  void launch(Recorder& recorder, const Source& source, int lanes, int per_item) const {
    recorder.launch({source, lanes, {ceil_div(args.rows.length, per_item), args.rows.walk.places, 1}, defines.c_str()},
                    {operands[0], operands[1], operands[2], operands[3]}, args);
  }

  Operand operands[kWalkTensors];
  MapArgs args = {};
  Text defines;
};

}  // namespace

bool accepts_look_up(const Node& node) {
  return (node.op == Op::kUnary || node.op == Op::kCast) && node.input(0).is_quantized_8bit() &&
         node.output().is_quantized_8bit();
}

Status plan_look_up(Recorder& recorder, const Fused& fused) {
  const Node& node = *fused.first;
  uint8_t* table = nullptr;
  THIMBLE_TRY(cpu::make_table(recorder.planner(), node, table));
  const Operand x = recorder.read(node.input(0));
  const Operand entries = recorder.table(std::as_bytes(std::span(table, cpu::kByteValues)));
  const auto count = static_cast<int>(node.output().elements());
  constexpr int kLanes = 16;
  recorder.launch({kLookUp, kLanes, {ceil_div<int64_t>(count, kLanes), 1, 1}},
                  {recorder.write(node.output()), x, entries}, CountArgs{count});
  return {};
}

bool accepts_exact(const Node& node) {
  if (find_formula(node, true) == nullptr || !clamp_of(node).is_open()) return false;
  const Tensor& x = node.input(0);
  const Tensor& y = node.output();
  if (node.op == Op::kCast && is_float32(x)) return is_exact(y) && y.type != DType::kBool;
  if (node.op == Op::kCast && is_float32(y)) return is_index(x);
  if (node.op == Op::kUnary && node.attrs<UnaryAttrs>().function == UnaryFn::kNot && x.type != DType::kBool)
    return false;
  return all_inputs(node, is_exact) && is_exact(y);
}

Status plan_exact(Recorder& recorder, const Fused& fused) {
  Elementwise(recorder, *fused.first, *find_formula(*fused.first, true)).launch(recorder, kExact, 4, 1);
  return {};
}

bool accepts_map(const Node& node) {
  if (find_formula(node, false) == nullptr) return false;
  const Tensor& y = node.output();
  const bool has_fraction = y.is_fractional() || node.input(0).is_fractional();
  return has_fraction && (is_real_valued(y) || y.type == DType::kBool) &&
         all_inputs(node, [](const Tensor& input) { return is_real_valued(input) || is_plain_byte(input); });
}

Status plan_map(Recorder& recorder, const Fused& fused) {
  const Node& node = *fused.first;
  const BinaryAttrs attrs = node.op == Op::kBinary ? node.attrs<BinaryAttrs>() : BinaryAttrs();
  const bool has_rule =
      node.op == Op::kBinary && QuantizedBinary::applies(attrs.function, node.input(0), node.input(1), node.output());
  Elementwise work(recorder, node,
                   has_rule ? weighted_formula(attrs.function == BinaryFn::kMultiply) : *find_formula(node, false));
  if (has_rule) {
    const QuantizedBinary rule(attrs, node.input(0), node.input(1), node.output());
    work.args.formula.alpha = rule.a_scale;
    work.args.formula.beta = rule.b_scale;
    for (Format& format : work.args.formats) format = in_steps(format);
  }
  work.launch(recorder, kMap, recorder.tiles().lanes, recorder.tiles().lanes);
  return {};
}

}  // namespace thimble::opencl
