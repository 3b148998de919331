// Recovers the dilated convolution that TensorFlow spells as SpaceToBatchND, a plain one and BatchToSpaceND.
#pragma once

#include "graph/builder.h"

namespace thimble::tf {

// The batch_to_space of x as one Conv, if x was made that way.
std::optional<Value> dilated_convolution(Builder& b, Value x, Value block, Value crops);

}  // namespace thimble::tf
