// ONNX's linear quantization, whose tensors are plain integers beside a scale and a zero point.
//
// Where those are constants they become a tensor's Encoding, so that the optimizer can find integer kernels.
#pragma once

#include "import/onnx/lowering.h"

namespace thimble::onnx {

struct Quantizer {
  // The integers with their Encoding, if they can have one.
  std::optional<Value> encoded(Value integers) const;
  // Nothing unless the scales are constant and positive: a negative one reverses the order, which integer kernels rely
  // on.
  std::optional<Encoding> encoding(DType type, Value x) const;

  Expr dequantize(Value integers) const;
  // Quantized if they are a constant that can be, and otherwise real.
  Value weights(Value integers) const;
  // The integers less their zero point.
  Expr centered(Value integers, DType type) const;
  Value quantize(Value x, DType type) const;

  Builder& b;
  Value scale;
  Value zero_point = kAbsent;
  // Along which a vector of scales runs, or each one serves a block.
  int axis = 1;
  int block_size = 0;

 private:
  // A scale or zero point in a shape that broadcasts to x's.
  Value spread(Value parameter, Value x) const;
};

// From inputs `scale` and `scale + 1`.
inline Quantizer quantizer_at(const Lowering& node, size_t scale, int axis = 1) {
  return {node.b, node.input(scale), node.optional_input(scale + 1), axis};
}

// The real values of input `index`, whose scale and zero point follow it.
inline Expr dequantized_input(const Lowering& node, size_t index) {
  return quantizer_at(node, index + 1).dequantize(node.input(index));
}

// A quantized tensor's bare integers.
Value plain(Builder& b, Value quantized);

// The uint8 quantizer whose range covers x and zero.
Quantizer fitted_quantizer(Builder& b, Expr x);

}  // namespace thimble::onnx
