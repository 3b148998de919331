// Conditions that a run must meet.
#pragma once

#include <string_view>

#include "graph/builder.h"

namespace thimble::lower {

// The run fails with this message unless every bool of the condition holds.
void require(Builder& b, Value condition, std::string_view message);

}  // namespace thimble::lower
