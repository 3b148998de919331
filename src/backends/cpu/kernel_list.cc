#include "backends/cpu/kernel_list.h"

namespace thimble::cpu {
namespace {

constexpr TunedKernel kKernels[] = {
#define THIMBLE_CPU_KERNEL(name) {#name, accepts_##name, plan_##name},
#include "backends/cpu/kernels.def"
#undef THIMBLE_CPU_KERNEL
    {}};

}  // namespace

const TunedKernel* find_tuned_kernel(const Node& node) {
  for (const TunedKernel& kernel : kKernels) {
    if (kernel.accepts != nullptr && kernel.accepts(node)) return &kernel;
  }
  return nullptr;
}

}  // namespace thimble::cpu
