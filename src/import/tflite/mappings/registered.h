// Custom operators that the user has registered.
#pragma once

#include "import/tflite/lowering.h"

namespace thimble::tflite {

// Null unless the node's operator is one.
Lower find_registered(const Module& module, const SourceOperator& op);

}  // namespace thimble::tflite
