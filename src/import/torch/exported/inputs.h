// What an exported program asks of its caller.
#pragma once

#include "import/torch/exported/environment.h"

namespace thimble::torch::exported {

struct UserInput {
  std::string value;  // its name in the graph
  std::string name;   // forward's name for it; for one within a list or dict, the graph's
};

// The tensors and the numbers that vary, in order.
std::vector<UserInput> user_inputs(const Json& program);

// Fails a run whose open dimensions are outside what the program was exported for, since the Python that it came from
// may have done something else with those.
void require_exported_sizes(const Json& program, const Environment& within);

}  // namespace thimble::torch::exported
