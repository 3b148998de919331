// The tuned kernels' planners.
#pragma once

#include <string_view>

#include "runtime/planner.h"

namespace thimble::cpu {

// accepts_NAME says from types, attributes and constants whether the kernel takes a node, at whatever shape; it must
// be safe on a node that its shape rule has not checked. plan_NAME then covers the node, and any that it can fuse with.
#define THIMBLE_CPU_KERNEL(name)         \
  bool accepts_##name(const Node& node); \
  Status plan_##name(Planner& planner, const Node& node);
#define THIMBLE_PARTIAL_CPU_KERNEL THIMBLE_CPU_KERNEL
#include "backends/cpu/kernels.def"
#undef THIMBLE_PARTIAL_CPU_KERNEL
#undef THIMBLE_CPU_KERNEL

struct TunedKernel {
  const char* name;
  bool (*accepts)(const Node& node);
  Status (*plan)(Planner& planner, const Node& node);
  bool is_partial;
};

// Null if the node is left to its reference kernel.
const TunedKernel* find_tuned_kernel(const Node& node);

}  // namespace thimble::cpu
