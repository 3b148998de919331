// Finds the types and ranks of a method's inputs, which TorchScript does not record.
//
// What the user states comes first, and then a traced file's example. The rest is found by trial: code that is given
// the wrong type or rank raises, and a guess that gets further is better. Whatever is chosen is declared on the ports,
// so a run with other inputs is refused rather than answered wrongly.
#pragma once

#include "import/torch/script/trial.h"

namespace thimble::torch::script {

// With its ports. Throws the failure of the best guess if none succeeds.
Imported import_method(Package& package, const Signature& signature, const ImportRequest& request);

}  // namespace thimble::torch::script
