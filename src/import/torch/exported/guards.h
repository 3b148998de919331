// The conditions on sizes under which an exported program does what its Python did.
#pragma once

#include "import/torch/aten/datum.h"

namespace thimble::torch::exported {

// Fails a run for which a guard does not hold. A guard is Python, such as "L['x'].size()[0] % 2 == 0". `inputs` are
// named by their paths, joined with underscores. One that is more than arithmetic on their sizes and values is passed
// over.
void require_guard(Scope& scope, const std::string& guard, const std::map<std::string, Datum>& inputs);

}  // namespace thimble::torch::exported
