#include "backends/cpu/cache.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include <algorithm>
#include <atomic>

namespace thimble::cpu {

size_t second_level_cache_bytes() {
#if defined(__x86_64__)
  // Asking is slow in a virtual machine.
  static constinit std::atomic<size_t> known = 0;
  if (known.load(std::memory_order_relaxed) == 0) {
    unsigned words[4] = {};
    __cpuid(0x80000006, words[0], words[1], words[2], words[3]);
    known.store(std::clamp<size_t>(words[2] >> 16, 256, 1024) << 10, std::memory_order_relaxed);
  }
  return known.load(std::memory_order_relaxed);
#else
  return size_t{512} << 10;
#endif
}

}  // namespace thimble::cpu
