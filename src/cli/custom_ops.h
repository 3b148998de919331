// --custom-ops.
#pragma once

#include <string>

#include "ops/op.h"

namespace thimble::cli {

// Those of the library at this path, or none if it is empty. The library stays loaded until the command ends.
CustomOperators load_custom_operators(const std::string& path);

}  // namespace thimble::cli
