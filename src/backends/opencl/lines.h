// Launches the kernels that take statistics of lines, for the operators that are built on them.
#pragma once

#include "backends/opencl/kernel_list.h"
#include "ops/reduce.h"

namespace thimble::opencl {

// Those along the middle axis of [outer, length, inner].
Lines lines_along(int64_t outer, int64_t length, int64_t inner);

// Fills in the formats of `args`.
void launch_softmax(Recorder& recorder, const Operand& y, const Operand& x, const Operand& mask, SoftmaxArgs args);

// Reduces lines of `x`, which holds the elements of the node's input, to the node's output.
void launch_reduce(Recorder& recorder, const Node& node, const Operand& x, const Lines& lines, ReduceFn function,
                   const Clamp& clamp);

// Whether the input and output are both floats, or both 8-bit.
bool keeps_its_numbers(const Node& node);

}  // namespace thimble::opencl
