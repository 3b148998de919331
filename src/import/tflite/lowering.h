// What a mapping is given to lower one TFLite operator.
#pragma once

#include "import/tflite/options.h"
#include "import/tflite/scope.h"

namespace thimble::tflite {

// Asking for an operand that the node lacks throws Error.
class Lowering {
 public:
  Lowering(Scope& within, const SourceOperator& source) : b(within.b), scope(within), op(source) {}

  bool has_input(size_t index) const { return index < op.inputs.size() && op.inputs[index] >= 0; }
  Value input(size_t index) const { return scope.value(operand(op.inputs, index, "input")); }
  Value optional_input(size_t index) const { return has_input(index) ? input(index) : Value::kAbsent; }
  Values inputs(size_t first = 0) const;
  // Its bits, as output 0 encodes them: for operators that take the two to be quantized alike.
  Value input_like_output(size_t index) const;
  // Its bits, without their quantization.
  Value plain_input(size_t index) const;
  // A list of sizes or axes, whose length is taken from the file if nothing else tells it.
  Value list_input(size_t index) const;
  // The one integer of an input that has to be a constant.
  int constant_input(size_t index, const char* what) const;
  // The size of an input's last axis if it is known, or else as the file declares it; kUnknownDim if neither.
  int64_t channels(size_t index) const;
  void update_input(size_t index, Value value) const { scope.update(operand(op.inputs, index, "input"), value); }

  const SourceTensor& input_tensor(size_t index) const { return tensor(operand(op.inputs, index, "input")); }
  const SourceTensor& output_tensor(size_t index = 0) const { return tensor(operand(op.outputs, index, "output")); }
  const SourceTensor& intermediate(size_t index) const {
    return tensor(operand(op.intermediates, index, "intermediate"));
  }
  Encoding output(size_t index = 0) const { return encoding_of(output_tensor(index)); }
  int output_count() const { return static_cast<int>(op.outputs.size()); }

  template <class Key>
  auto operator[](Key field) const {
    return op.options[field];
  }

  // A node whose one output is encoded as the file says.
  template <class Attrs>
  Values emit(Op kind, const Attrs& attrs, Values operands) const {
    return {b.emit(kind, attrs, std::move(operands), output())};
  }

  Builder& b;
  Scope& scope;
  const SourceOperator& op;

 private:
  static int32_t operand(Operands operands, size_t index, const char* what);
  const SourceTensor& tensor(int32_t index) const { return scope.source.tensors[index]; }
};

// Gives the node's outputs in order. Each is then brought to the encoding that the file declares for it: floats are
// converted, and integers of the right type keep their bits.
using Lower = Values (*)(Lowering& node);

// LiteRT's fused activations other than these bounds act only where `activate` is used.
Clamp clamp_of(Activation activation);
UnaryAttrs unary_of(Activation activation);
Value activate(Builder& b, Value x, Activation activation);

}  // namespace thimble::tflite
