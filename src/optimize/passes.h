// The optimizer's passes, one to a file. Each leaves the graph in running order, and may leave dead nodes.
#pragma once

#include "graph/builder.h"

namespace thimble {

void remove_dead_nodes(Graph& graph);

}  // namespace thimble
