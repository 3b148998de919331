// A plug-in's C table as one of the runtime's backends.
#pragma once

#include "base/library.h"
#include "runtime/backend.h"
#include "thimble/backend.h"

namespace thimble::plugin {

struct Plugin : Backend {
  const thimble_backend* table;
  os::Library* library;
  const char* path;  // by which it was found
};

// The table has passed the checks of search.h.
Plugin adapt(const thimble_backend& table, os::Library* library, const char* path);

}  // namespace thimble::plugin
