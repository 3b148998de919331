// The default backend: tuned kernels where it has them, and the reference ones elsewhere.
#pragma once

#include "runtime/backend.h"

namespace thimble {

extern const Backend kCpuBackend;

}  // namespace thimble
