#include "graph/placement.h"

#include "runtime/custom_call.h"

namespace thimble {

std::string Placement::place() const {
  // clang-format off
  switch (role) {
    case Frame::Role::kView:    return "(view)";
    case Frame::Role::kPlanned: return "(planning)";
    case Frame::Role::kDynamic: return "(host)";
    default:                    return backend.empty() ? "(none)" : backend;
  }
  // clang-format on
}

std::vector<Placement> placements_of(const Session& session, size_t listed) {
  const std::span<const OpenBackend> opened = session.backends().opened();
  std::vector<Placement> all;
  for (size_t subgraph = 0; subgraph < session.frames().size(); ++subgraph) {
    const Frame& frame = session.frames()[subgraph];
    for (const Node& node : frame.nodes()) {
      const Frame::NodeFacts& facts = frame.facts(node);
      Placement& placement = all.emplace_back(Placement{subgraph, node.name, operator_of(node), facts.role});
      if (facts.backend == nullptr) continue;
      const auto taker = static_cast<size_t>(facts.backend - opened.data());
      if (taker < listed) placement.backend = facts.backend->backend->name;
      for (const OpenBackend& open : opened.first(taker)) {
        const char* reason = open.backend->refusal(node, open.state);
        placement.refusals.push_back({open.backend->name, reason != nullptr ? reason : ""});
      }
    }
  }
  return all;
}

const char* operator_of(const Node& node) {
  return node.custom != nullptr ? node.custom->view.custom_op : traits(node.op).name;
}

}  // namespace thimble
