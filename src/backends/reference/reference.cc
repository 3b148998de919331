#include "backends/reference/reference.h"

#include "runtime/kernel_table.h"

namespace thimble {
namespace {

const char* refusal(const Node& /*node*/, void* /*state*/) { return nullptr; }

Status plan(Planner& planner, std::span<const Node* const> nodes) {
  for (const Node* node : nodes) plan_reference(planner, *node);
  return {};
}

}  // namespace

constinit const Backend kReferenceBackend = {"reference", "CpuRef", "plain kernels that define each operator", refusal,
                                             plan};

}  // namespace thimble
