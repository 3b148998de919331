// The list of the operators that both PyTorch readers lower.
#pragma once

#include <string>
#include <vector>

namespace thimble {

// Sorted, without "aten::", and without the in-place and copying forms that follow from each.
std::vector<std::string> aten_operators();

}  // namespace thimble
