// Mappings of the operators that find rows by id.
#pragma once

#include "import/tflite/lowering.h"

namespace thimble::tflite {

Values embedding_lookup(Lowering& node);
Values embedding_lookup_sparse(Lowering& node);
Values hashtable_lookup(Lowering& node);

}  // namespace thimble::tflite
