// Lets an operator whose axis is an attribute take one that is computed.
#pragma once

#include "base/function_ref.h"
#include "graph/builder.h"

namespace thimble::lower {

// Gives `apply(inputs, axis)`, which may change that axis, or replace it with any number of others, but no other.
// It can rely on the first `batch_axes` too.
Values along_axis(Builder& b, const Values& inputs, Value axis, FunctionRef<Values(const Values&, int)> apply,
                  int batch_axes = 0);

// As `split` in arranging.h.
Values split_along(Builder& b, Value x, int count, Value axis, Value sizes = Value::kAbsent);

}  // namespace thimble::lower
