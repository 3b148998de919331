// Custom operators that the user has registered. Both PyTorch readers call this.
#pragma once

#include "import/torch/aten/lowering.h"

namespace thimble::torch {

bool is_registered(Scope& scope, std::string_view name);

// Tensors, lists of them and None become inputs, and the other arguments attributes. Several results are a tuple.
Datum lower_registered(Scope& scope, std::string_view name, const Arguments& arguments);

}  // namespace thimble::torch
