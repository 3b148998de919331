// The backend for GPUs.
#pragma once

#include "runtime/backend.h"

namespace thimble {

extern const Backend kOpenClBackend;

// For tailoring: the name in kernels.def of the kernel that takes a node, or null.
const char* opencl_kernel_for(const Node& node);

}  // namespace thimble
