// Lowering some of a graph's operators, for an interpreter that runs the others and keeps the variable tensors.
// The graph is a model's last; the others are there to be called.
#pragma once

#include "import/tflite/source.h"

namespace thimble::tflite {

// What trying each operator shows.
struct Trial {
  // By operator: why it cannot be lowered; empty if it can.
  std::vector<std::string> refusals;
  // By tensor: whether it is stored, or computed from such tensors alone by operators that can be lowered.
  std::vector<bool> is_constant;
};

// Passes over the operators that have a refusal already. Shape rules run wherever the shapes are declared.
Trial try_operators(const SourceModel& model, std::vector<std::string> refusals);

struct Part {
  std::vector<size_t> operators;  // in running order
  std::vector<int32_t> inputs;    // all that they read and do not make, but for stored constants
  std::vector<int32_t> outputs;   // a variable among these has its value after the run
};

// Each input has its `dims`, with kUnknownDim where it may be resized.
Imported lower_part(const SourceModel& model, const Part& part, std::span<const Dims> dims);

}  // namespace thimble::tflite
