// What both forms of thimble bench do.
#pragma once

#include "cli/loading.h"

namespace thimble::cli {

// From a file where one is given, and otherwise random.
std::vector<Tensor> make_inputs(const Model& model, const std::vector<Assignment>& files,
                                const std::vector<Assignment>& shapes, const MediaChoice& media);

}  // namespace thimble::cli
