// The ONNX operators that can be imported.
#pragma once

#include <string>
#include <vector>

namespace thimble {

// Sorted. Those outside the default domain have theirs before them.
std::vector<std::string> onnx_operators();

}  // namespace thimble
