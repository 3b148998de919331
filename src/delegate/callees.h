// The graphs that IF, WHILE and composite nodes call. A context does not tell which tensors another graph takes and
// gives, so they are read from the model's file.
#pragma once

#include "delegate/tflite_abi.h"
#include "import/tflite/source.h"

namespace thimble::delegate {

// All the file's graphs. None if no constant of this context leads to the file, or if they may hold state, which the
// interpreter has to keep.
tflite::SourceModel read_callees(const abi::Context& context);

}  // namespace thimble::delegate
