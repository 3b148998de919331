// The list of the operators for quantized and prepacked weights that TorchScript has beside ATen's.
#pragma once

#include <string>
#include <vector>

namespace thimble::torch::script {

// Sorted, without "aten::", and without the forms that end in a ReLU.
std::vector<std::string> packed_operators();

}  // namespace thimble::torch::script
