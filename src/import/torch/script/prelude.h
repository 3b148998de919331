// Operators and classes that are easiest to define in TorchScript itself. They are lowered like the model's own code,
// so each serves whether or not a length, a flag or a number is known before the model runs.
#pragma once

#include <string_view>

namespace thimble::torch::script {

// The source for a namespace of operators, such as "quantized", for the operators on one kind of value, such as
// "list", or for classes that are built into PyTorch. Empty if there is none.
std::string_view prelude(std::string_view qualifier);

// Those that have to do with packed or quantized weights.
std::string_view packed_prelude(std::string_view qualifier);

}  // namespace thimble::torch::script
