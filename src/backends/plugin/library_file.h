// Loads a library that may be anything.
#pragma once

#include "base/library.h"

namespace thimble::plugin {

// As os::open_library, from an absolute path. It first refuses what would hang or crash the system's loader: a pipe, or
// a library that is cut short.
Status open_library_file(const char* path, os::Library*& library);

}  // namespace thimble::plugin
