// Where each node of a Session runs, and why not on a backend before that one.
#pragma once

#include <string>
#include <vector>

#include "runtime/session.h"

namespace thimble {

struct Placement {
  struct Refusal {
    std::string backend;
    std::string reason;
  };

  // The backend's name or, in brackets, why it has none.
  std::string place() const;

  size_t subgraph = 0;
  std::string name;
  std::string op;  // for a custom one, its own name
  Frame::Role role = Frame::Role::kStep;
  std::string backend = {};  // empty unless one takes it
  std::vector<Refusal> refusals = {};
};

// One for each node, by subgraph and in running order. Any backends after the first `listed` count as none.
std::vector<Placement> placements_of(const Session& session, size_t listed = SIZE_MAX);

// As Placement::op.
const char* operator_of(const Node& node);

}  // namespace thimble
