// Folders and links: the part of the OS layer that only the search for plug-ins needs. Paths are UTF-8.
#pragma once

#include "base/function_ref.h"
#include "base/status.h"

namespace thimble::os {

bool is_absolute_path(std::string_view path);
// Visits the name of each entry, in any order. Errors are the system's reason alone.
Status list_folder(const char* path, FunctionRef<void(const char* name)> visit);
// Appends the path of a file with every link followed. Fails if one dangles.
Status canonical_path(const char* path, Text& canonical);

}  // namespace thimble::os
