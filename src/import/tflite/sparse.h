// TFLite's sparse constants.
#pragma once

#include "graph/graph.h"
#include "import/tflite/table.h"

namespace thimble::tflite {

// All the elements of a tensor of this shape, from the `stored` ones. The bytes of the others are 0.
Constant densify(const Table& sparsity, const Shape& shape, Bytes stored, size_t element_bytes);

}  // namespace thimble::tflite
