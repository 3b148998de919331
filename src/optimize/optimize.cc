#include "optimize/optimize.h"

#include "optimize/passes.h"

namespace thimble {

void optimize(Module& module) {
  for (Graph& graph : module.graphs) remove_dead_nodes(graph);
}

}  // namespace thimble
