// Mappings of MediaPipe's custom operators.
#pragma once

#include "import/tflite/lowering.h"

namespace thimble::tflite {

Values transpose_conv_bias(Lowering& node);
Values max_pool_with_argmax(Lowering& node);
Values max_unpool(Lowering& node);

}  // namespace thimble::tflite
