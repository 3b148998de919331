// The layers that operators of several files are made of. Each takes its attributes from the node.
#pragma once

#include "import/common/channels_first.h"
#include "import/onnx/lowering.h"

namespace thimble::onnx {

// A layer's weights can have a scale for each output, which runs along this axis. Any others become floats.
inline Value layer_weights(Builder& b, Value weights, int output_axis) {
  const Encoding& encoding = b.encoding(weights);
  return encoding.scales.size() > 1 && encoding.axis != output_axis ? b.cast(weights, DType::kFloat32) : weights;
}

// windows.cc
lower::SpatialWindow window_of(const Lowering& node);
Value convolve(const Lowering& node, Value x, Value filter, Value bias, const std::optional<Encoding>& output = {});
Value average_pool(const Lowering& node, Value x);

// matrices.cc
// NumPy's matmul, in which either side may be a vector.
Value matrix_product(Builder& b, Value left, Value right, const std::optional<Encoding>& output = {});
// `added` may be absent.
Value gemm(const Lowering& node, Value left, Value right, Value added);

// normalization.cc
// Over the axes from `axis` on. The scale and bias may be absent.
Value layer_normalize(Builder& b, Value x, int axis, Value scale, Value bias, float epsilon, bool centered);

// recurrent.cc
// An LSTM whose weights are these, rather than inputs 1 and 2.
Operands lstm_with(const Lowering& node, Value input_weights, Value state_weights);

}  // namespace thimble::onnx
