// Mappings of elementwise operators, normalizations, conversions and random numbers.
#pragma once

#include "import/tflite/lowering.h"

namespace thimble::tflite {

Values apply_unary(Lowering& node, const UnaryAttrs& attrs);
Values apply_binary(Lowering& node, BinaryFn function, Activation activation);
Values apply_extreme(Lowering& node, BinaryFn function);

template <UnaryFn kFunction>
Values unary(Lowering& node) {
  return apply_unary(node, {kFunction});
}

template <Activation kActivation>
Values activation(Lowering& node) {
  return apply_unary(node, unary_of(kActivation));
}

template <BinaryFn kFunction>
Values binary(Lowering& node) {
  return apply_binary(node, kFunction, Activation::kNone);
}

template <BinaryFn kFunction>
Values fused_binary(Lowering& node) {
  return apply_binary(node, kFunction, node[options::Fused::kActivation]);
}

// The minimum or maximum of the stored values.
template <BinaryFn kFunction>
Values extreme(Lowering& node) {
  return apply_extreme(node, kFunction);
}

template <CompareFn kFunction>
Values compare(Lowering& node) {
  return {node.b.compare(kFunction, node.input(0), node.input(1))};
}

Values relu_0_to_1(Lowering& node);
Values leaky_relu(Lowering& node);
Values elu(Lowering& node);
Values gelu(Lowering& node);
Values add_n(Lowering& node);
Values softmax(Lowering& node);
Values log_softmax(Lowering& node);
Values l2_normalization(Lowering& node);
Values local_response_normalization(Lowering& node);
Values cast(Lowering& node);
Values bitcast(Lowering& node);
Values quantize(Lowering& node);
Values dequantize(Lowering& node);
Values fake_quant(Lowering& node);
Values bucketize(Lowering& node);
Values real(Lowering& node);
Values imag(Lowering& node);
Values complex_abs(Lowering& node);
Values rfft_2d(Lowering& node);
Values random_uniform(Lowering& node);
Values random_standard_normal(Lowering& node);
Values multinomial(Lowering& node);

}  // namespace thimble::tflite
