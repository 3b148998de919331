// Mappings of MediaPipe's custom operators.
#pragma once

#include "import/tflite/lowering.h"

namespace thimble::tflite {

Values transpose_conv_bias(Lowering& node);
Values max_pool_with_argmax(Lowering& node);
Values max_unpool(Lowering& node);
Values resampler(Lowering& node);
Values transform_tensor_bilinear(Lowering& node);
Values transform_landmarks(Lowering& node);
Values landmarks_to_transform_matrix(Lowering& node);

}  // namespace thimble::tflite
