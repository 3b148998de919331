// Runs the runtime's own shape rules and reference kernels on what is known at compile time.
#pragma once

#include "graph/graph.h"

namespace thimble {

// If the inputs' shapes, and the values that decide the outputs', are all known, sets the outputs' dims. Throws if the
// node is not valid.
bool infer_static_shapes(Graph& graph, const GraphNode& node);

// Makes the outputs constants if they can be worked out now and are not much larger than the inputs. A node that
// fails, or is past the Quota, is left for the run, which may never reach it.
bool fold_constants(Graph& graph, const GraphNode& node);

}  // namespace thimble
