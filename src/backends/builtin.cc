// The backends that this library holds.
#include "backends/cpu/cpu.h"
#include "backends/reference/reference.h"

namespace thimble {

std::span<const Backend* const> builtin_backends() {
  static constexpr const Backend* kBackends[] = {&kCpuBackend, &kReferenceBackend};
  return kBackends;
}

}  // namespace thimble
