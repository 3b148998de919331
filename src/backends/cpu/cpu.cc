#include "backends/cpu/cpu.h"

#include "backends/cpu/kernel_list.h"
#include "runtime/kernel_table.h"

namespace thimble {
namespace {

const char* refusal(const Node& /*node*/, void* /*state*/) { return nullptr; }

Status plan(Planner& planner, std::span<const Node* const> nodes) {
  for (const Node* node : nodes) {
    if (planner.is_covered(*node)) continue;
    if (const cpu::TunedKernel* kernel = cpu::find_tuned_kernel(*node)) {
      THIMBLE_TRY(at_node(kernel->plan(planner, *node), *node));
    } else {
      plan_reference(planner, *node);
    }
  }
  return {};
}

}  // namespace

constinit const Backend kCpuBackend = {"cpu", "CpuAcc", "vector kernels chosen for this processor", refusal, plan};

}  // namespace thimble
