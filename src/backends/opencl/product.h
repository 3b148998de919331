// Launches conv.cl, which is behind every sum of products but a depthwise one.
#pragma once

#include "backends/opencl/epilogue.h"

namespace thimble::opencl {

// Where the elements of a batch of matrices are.
struct Matrices {
  Operand operand;
  Shape batch_strides;
  int64_t start = 0;
  int64_t row_stride = 0;
  int64_t column_stride = 0;
};

// For each of `batch`, y [rows, columns] = a [rows, depth] * b [depth, columns]. The rows of a and y are dense, and so
// are either the rows or the columns of b. The epilogue has y's buffer.
struct MatrixProduct {
  Shape batch;
  int rows = 0;
  int columns = 0;
  int depth = 0;
  Matrices a;
  Matrices b;
  Matrices y;
};

void launch_product(Recorder& recorder, const MatrixProduct& product, const Epilogue& epilogue);

// Whether a convolution or matrix product is all float32, has 8-bit weights for float32 inputs, or is all 8-bit.
bool has_product_types(const Node& node);

}  // namespace thimble::opencl
