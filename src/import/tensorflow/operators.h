// The TensorFlow operators that can be imported.
#pragma once

#include <string>
#include <vector>

namespace thimble {

// Sorted.
std::vector<std::string> tensorflow_operators();

}  // namespace thimble
