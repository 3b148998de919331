// Makes a list of backends that was written for Arm NN mean the same here.
#pragma once

#include "delegate/options.h"

namespace thimble::delegate {

// Leaves the backends that open on this machine, and then `cpu` for the nodes that those refuse, unless there is to be
// no fallback. Throws Error if none opens, or one is unknown.
void settle_backends(Options& options);

}  // namespace thimble::delegate
