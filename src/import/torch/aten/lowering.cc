#include "import/torch/aten/lowering.h"

namespace thimble::torch {

bool has_lowering(std::string_view /*name*/) { return false; }

Datum lower_operator(Scope& /*scope*/, std::string_view name, const Arguments& /*arguments*/) {
  throw Error(unsupported("{} is not supported", std::string(name)));
}

}  // namespace thimble::torch
