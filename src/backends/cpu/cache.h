// What the cost models know of the CPU's caches.
#pragma once

#include <cstddef>

namespace thimble::cpu {

// One core's. Only x86 tells a program, so it is a usual size elsewhere.
size_t second_level_cache_bytes();

}  // namespace thimble::cpu
