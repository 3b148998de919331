// The sums of products behind the reference kernels of Conv, TransposeConv, FullyConnected and MatMul.
#pragma once

#include "base/function_ref.h"
#include "ops/elements.h"
#include "ops/op.h"

namespace thimble {

// Batches of [rows, depth] from input 0 times [depth, columns] from input 1, plus any bias in input 2.
struct Product {
  int batches;
  int rows;
  int columns;
  // A row of input 0 is `runs` runs of adjacent elements.
  int runs;
  int run_length;
  // The distances in the output; columns are adjacent.
  int64_t batch_stride;
  int64_t row_stride;
  // Whether a batch is a group of channels, with biases and scales of its own.
  bool batches_are_groups;
  // Whether to follow the 8-bit rule of conv.h.
  bool is_quantized;
  Clamp clamp;
  // Where a run starts in input 0, or -1 for a run of zeros.
  FunctionRef<int64_t(int batch, int row, int run)> find_run;
  // Where a column's weight `k` is in input 1.
  FunctionRef<int64_t(int batch, int column, int k)> find_weight;
};

Status evaluate_product(const Node& node, const Product& product, Workspace& workspace);

}  // namespace thimble
