// The backend that runs each node alone, with the plain kernel that defines its operator.
#pragma once

#include "runtime/backend.h"

namespace thimble {

extern const Backend kReferenceBackend;

}  // namespace thimble
