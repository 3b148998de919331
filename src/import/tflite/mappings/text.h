// Mappings of the operators that make features from text or from bytes.
#pragma once

#include "import/tflite/lowering.h"

namespace thimble::tflite {

Values skip_gram(Lowering& node);
Values lsh_projection(Lowering& node);

}  // namespace thimble::tflite
