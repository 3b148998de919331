// Shared libraries that are loaded at run time: the part of the OS layer that only drivers and plug-ins need.
#pragma once

#include "base/status.h"

namespace thimble::os {

struct Library;

// `path` is UTF-8, and either absolute or a bare name for the system to look for, which it never does in the working
// directory. Errors are THIMBLE_IO_ERROR, with the system's reason.
Status open_library(const char* path, Library*& library);
// Null if it has none of that name.
void* find_symbol(Library* library, const char* name);
// Null is allowed.
void close_library(Library* library);

}  // namespace thimble::os
