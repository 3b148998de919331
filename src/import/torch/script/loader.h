// Makes the module that an archive's pickles describe.
#pragma once

#include "import/torch/script/interpreter.h"

namespace thimble::torch::script {

// Gives the root module, and sets the Interpreter's constants. A class's __setstate__ is followed like any other of the
// archive's code; nothing else that a pickle names is run.
Datum load_module(Interpreter& interpreter);

}  // namespace thimble::torch::script
