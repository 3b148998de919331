// Mappings of the custom operators that LiteRT itself has.
#pragma once

#include "import/tflite/lowering.h"

namespace thimble::tflite {

Values detection_post_process(Lowering& node);

}  // namespace thimble::tflite
