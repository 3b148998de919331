// Writing files: the part of the OS layer that only a cache needs. Paths are UTF-8, and errors do not repeat them.
#pragma once

#include <span>

#include "base/status.h"

namespace thimble::os {

// Makes a folder and those above it that are missing, for this user alone. A failure shows when a file is
// written there.
void make_folders(const char* path);

// Writes a new file beside `path` and then renames it, so that no reader sees it half written.
Status replace_file(const char* path, std::span<const std::span<const std::byte>> pieces);

}  // namespace thimble::os
