// inspect --plot.
#pragma once

#include "graph/plot.h"

namespace thimble::cli {

// Throws WrongCall unless the path ends in .svg, .dot or .gv.
void require_drawing_path(const std::string& path);
// In the form that the path's end names.
void write_drawing(Diagram diagram, const std::string& path);

}  // namespace thimble::cli
