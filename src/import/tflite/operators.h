// The TFLite operators that Thimble can lower.
#pragma once

#include "import/tflite/lowering.h"

namespace thimble {

// The builtin and custom operators' names. Flex operators are those of the TensorFlow importer, and are not listed.
std::vector<std::string> tflite_operators();

namespace tflite {

// Null if there is none.
Lower find_lowering(const SourceOperator& op);

}  // namespace tflite
}  // namespace thimble
