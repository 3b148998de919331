// Custom operators that the user has registered.
#pragma once

#include "import/tensorflow/lowering.h"

namespace thimble::tf {

Values lower_registered(Lowering& node);

}  // namespace thimble::tf
