// A Session's graph as boxes and arrows, coloured by backend.
#pragma once

#include "graph/placement.h"

namespace thimble {

struct Diagram {
  struct Box {
    size_t subgraph;
    std::vector<std::string> lines;  // any bytes
    const char* colour;              // as "#rrggbb"
    std::vector<size_t> sources;     // boxes before this one that it reads from
  };

  std::vector<Box> boxes;  // by subgraph
};

// `placements` are the Session's. Shapes are shown as far as it is planned.
Diagram diagram_of(const Session& session, std::span<const Placement> placements);

// In Graphviz's language.
std::string to_dot(const Diagram& diagram);

inline std::string plot(const Session& session) { return to_dot(diagram_of(session, placements_of(session))); }

}  // namespace thimble
