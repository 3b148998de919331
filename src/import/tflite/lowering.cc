#include "import/tflite/lowering.h"

namespace thimble::tflite {

int32_t Lowering::operand(Operands operands, size_t index, const char* what) {
  expect(index < operands.size() && operands[index] >= 0, "it lacks {} {}", what, index);
  return operands[index];
}

Values Lowering::inputs(size_t first) const {
  Values values;
  for (size_t index = first; index < op.inputs.size(); ++index) values.push_back(input(index));
  return values;
}

Value Lowering::input_like_output(size_t index) const {
  const Value x = input(index);
  const Encoding to = output();
  return b.type(x) == to.type ? reinterpret(b, x, to) : x;
}

Value Lowering::plain_input(size_t index) const {
  const Value x = input(index);
  return reinterpret(b, x, b.type(x));
}

Value Lowering::list_input(size_t index) const {
  const Value list = input(index);
  const std::optional<Dims> dims = declared_dims(input_tensor(index));
  if (!dims || b.info(list).has_static_shape() || std::ranges::count(*dims, kUnknownDim) != 0) return list;
  // The reshape holds the run to what the file promised.
  const Value sized = b.reshape(list, *dims);
  b.assume_dims(sized, *dims);
  return sized;
}

int Lowering::constant_input(size_t index, const char* what) const {
  const std::optional<Dims> values = b.known_ints(input(index));
  if (!values) throw Refusal{std::string("a computed ") + what};
  expect(values->size() == 1, "the {} must be one number", what);
  return static_cast<int>(std::clamp<int64_t>(values->front(), INT32_MIN, INT32_MAX));
}

int64_t Lowering::channels(size_t index) const {
  if (const int64_t known = b.static_dim(input(index), -1); known >= 0) return known;
  const std::optional<Dims> dims = declared_dims(input_tensor(index));
  return dims && !dims->empty() ? dims->back() : kUnknownDim;
}

Clamp clamp_of(Activation activation) {
  switch (activation) {
    case Activation::kRelu:
      return {0, INFINITY};
    case Activation::kReluMinus1To1:
      return {-1, 1};
    case Activation::kRelu6:
      return {0, 6};
    default:
      return {};
  }
}

UnaryAttrs unary_of(Activation activation) {
  if (activation == Activation::kSignBit) throw Refusal{"a sign-bit activation"};
  const Clamp clamp = clamp_of(activation);
  return activation == Activation::kTanh ? UnaryAttrs{UnaryFn::kTanh}
                                         : UnaryAttrs{UnaryFn::kClamp, clamp.low, clamp.high};
}

Value activate(Builder& b, Value x, Activation activation) {
  return activation == Activation::kNone ? x : b.emit(Op::kUnary, unary_of(activation), {x});
}

}  // namespace thimble::tflite
