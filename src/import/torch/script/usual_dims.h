// The dimensions that an input is likely to have, for pictures, benchmarks and self-tests.
#pragma once

#include "graph/graph.h"

namespace thimble::torch::script {

// Goes by the port's usual dimensions if it has them, and otherwise by the first layer that the input reaches. The port
// takes the same shapes as before.
void suggest_dims(const Graph& graph, Value input, PortSpec& port);

}  // namespace thimble::torch::script
