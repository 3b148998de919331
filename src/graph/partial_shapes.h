// What can be said of shapes before the inputs' are known.
#pragma once

#include "graph/graph.h"

namespace thimble {

// Sets as much of the outputs' dims as holds at every run that succeeds. For nodes that infer_static_shapes declines.
void infer_partial_shapes(Graph& graph, const GraphNode& node);

}  // namespace thimble
