// Mappings of the operators that have weights or windows.
#pragma once

#include "import/tflite/lowering.h"
#include "ops/pool.h"

namespace thimble::tflite {

// Weights for float activations. LiteRT reads any quantized 8 bits as int8 with no zero point.
Value dynamic_range_input(const Lowering& node, size_t index);
// Weights for x, whatever its type.
Value weights_input(const Lowering& node, size_t index, Value x);
// x [..., K] times weights [O, K], plus a bias that may be absent.
Value dense(Builder& b, Value x, Value weights, Value bias, const Encoding& output, const Clamp& clamp = {});

Values conv_2d(Lowering& node);
Values depthwise_conv_2d(Lowering& node);
Values transpose_conv(Lowering& node);
Values conv_3d(Lowering& node);
Values conv_3d_transpose(Lowering& node);
Values fully_connected(Lowering& node);
Values batch_matmul(Lowering& node);
Values max_pool_2d(Lowering& node);
Values average_pool_2d(Lowering& node);
Values l2_pool_2d(Lowering& node);
Values resize_bilinear(Lowering& node);
Values resize_nearest_neighbor(Lowering& node);

}  // namespace thimble::tflite
