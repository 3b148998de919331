// What an importer cannot lower.
#pragma once

#include <string>

namespace thimble {

// Thrown for a use of an operator that cannot be lowered. The import goes on, so that one error can list them all.
struct Refusal {
  std::string use;  // such as "Conv2D with NCHW_VECT_C"
};

}  // namespace thimble
