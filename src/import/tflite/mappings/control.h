// Mappings of the operators that call other graphs.
#pragma once

#include "import/tflite/lowering.h"

namespace thimble::tflite {

Values if_else(Lowering& node);
Values while_loop(Lowering& node);
Values composite(Lowering& node);
Values call_once(Lowering& node);

}  // namespace thimble::tflite
