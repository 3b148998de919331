// A counted loop, for lowerings that recur.
#pragma once

#include "base/function_ref.h"
#include "graph/builder.h"

namespace thimble::tf {

// Given the step's number, and the state followed by the fixed values, gives the next state in the same shapes.
using LoopBody = FunctionRef<Values(Builder& b, Value step, const Values& values)>;

// The state after `count` steps, an int32 scalar. A fixed value that is a constant is one in the body too.
Values repeat(Builder& b, Value count, const Values& state, const Values& fixed, LoopBody body);

}  // namespace thimble::tf
