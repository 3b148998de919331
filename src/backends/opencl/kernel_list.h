// The kernels' planners.
#pragma once

#include "backends/opencl/recorder.h"

namespace thimble::opencl {

// The nodes of one step. Only a convolution has more than the first.
struct Fused {
  const Node& last() const { return formula != nullptr ? *formula : (sum != nullptr ? *sum : *first); }

  const Node* first = nullptr;
  const Node* sum = nullptr;  // adds a residual
  const Node* formula = nullptr;
};

// accepts_NAME says from types, attributes and constants whether the kernel takes a node, at whatever shape; it must
// be safe on a node that its shape rule has not checked. plan_NAME records the launches.
#define THIMBLE_OPENCL_KERNEL(name)      \
  bool accepts_##name(const Node& node); \
  Status plan_##name(Recorder& recorder, const Fused& fused);
#include "backends/opencl/kernels.def"
#undef THIMBLE_OPENCL_KERNEL

}  // namespace thimble::opencl
