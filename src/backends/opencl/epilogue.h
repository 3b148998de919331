// What a convolution does to its sums before it stores them, which may be the work of the next nodes too.
#pragma once

#include "backends/opencl/kernel_list.h"

namespace thimble::opencl {

// The node, and those after it that its kernel can cover.
Fused fuse(const Planner& planner, const Node& node);

// The arguments and buffers of finish_pixel in product.cl.
struct Epilogue {
  // Only stores the sums.
  explicit Epilogue(const Operand& result = {});

  // Takes the scales, bias and bounds of a convolution or matrix product, and the nodes fused with it. It also gives
  // the output its place, so every input must have been read.
  Status take(Recorder& recorder, const Fused& fused, const Clamp& clamp, bool may_be_halves);

  Finish finish = {};
  Operand y;
  Operand scales;
  Operand bias;
  Operand residual;
  Operand operand;

 private:
  Status take_scales(Recorder& recorder, const Node& node);
  void take_sum(Recorder& recorder, const Node& sum, const Tensor& own);
};

}  // namespace thimble::opencl
