// Inputs for the self-test, with the reference backend's answers.
//
// A recording is a Program with no nodes, so that the self-test needs no reader of its own. Its outputs are constants:
// the models' names, how many tensors each model has, and then each one's inputs followed by its outputs. A model
// with custom operators has a count of -1, since only the user's app has their kernels.
#pragma once

#include "tailor/models.h"

namespace thimble::tailor {

// Inputs that `samples` ([NAME=]FILE) leave out are made up. A model that has no sample and runs on nothing that we can
// make up has no tensors, and gets a warning.
Buffer record(std::span<const CompiledModel> models, const std::vector<std::string>& samples);

}  // namespace thimble::tailor
