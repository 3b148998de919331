// Writes a Module as a Program; runtime/format.h has the layout.
#pragma once

#include "graph/graph.h"

namespace thimble {

// The Program fills the buffer's whole capacity. Graphs and values that nothing uses are left out.
Buffer write_program(const Module& module);

}  // namespace thimble
