// Gather, which movement.h defines.
#pragma once

#include "ops/op.h"

namespace thimble {

// The attributes, counted from the start.
Status settle_gather(const Node& node, int& axis, int& batch_dims);

}  // namespace thimble
