#include "backends/cpu/kernel_list.h"

#include "backends/cpu/weighted.h"
#include "runtime/selection.h"

namespace thimble::cpu {
namespace {

constexpr TunedKernel kKernels[] = {
#define THIMBLE_X(name, is_partial) \
  holds("cpu:" #name) ? TunedKernel{#name, accepts_##name, plan_##name, is_partial} : TunedKernel{},
#define THIMBLE_CPU_KERNEL(name) THIMBLE_X(name, false)
#define THIMBLE_PARTIAL_CPU_KERNEL(name) THIMBLE_X(name, true)
#include "backends/cpu/kernels.def"
#undef THIMBLE_PARTIAL_CPU_KERNEL
#undef THIMBLE_CPU_KERNEL
#undef THIMBLE_X
    {}};

}  // namespace

const TunedKernel* find_tuned_kernel(const Node& node) {
  for (const TunedKernel& kernel : kKernels) {
    if (kernel.accepts != nullptr && kernel.accepts(node)) return &kernel;
  }
  return nullptr;
}

MakeConv held_half_conv() {
#if defined(__aarch64__)
  if constexpr (holds("cpu:conv_f16")) return make_conv_f16;
#endif
  return nullptr;
}

}  // namespace thimble::cpu
