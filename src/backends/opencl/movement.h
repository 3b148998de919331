// Copies on the device, for the operators that need their input in another order.
#pragma once

#include "backends/opencl/kernel_list.h"

namespace thimble::opencl {

// What the kernels move an element of some size as.
struct Unit {
  const char* defines;
  int lanes;
  int parts;
};

Unit unit_of(const Recorder& recorder, size_t element_bytes);

// A dense copy of the elements that `strides` pick from `x`, which holds real values.
Operand rearranged(Recorder& recorder, const Operand& x, const Shape& shape, const Shape& strides);

}  // namespace thimble::opencl
