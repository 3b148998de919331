// Rewrites a Module so that it runs faster and gives the same answers.
#pragma once

#include "graph/graph.h"

namespace thimble {

void optimize(Module& module);

}  // namespace thimble
