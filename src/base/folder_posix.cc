#ifndef _WIN32

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/folder.h"

namespace thimble::os {
namespace {

Status system_error() { return Status::make(THIMBLE_IO_ERROR, "{}", {strerror(errno)}); }

}  // namespace

bool is_absolute_path(std::string_view path) { return path.starts_with('/'); }

Status list_folder(const char* path, FunctionRef<void(const char* name)> visit) {
  DIR* folder = opendir(path);
  if (folder == nullptr) return system_error();
  while (const dirent* entry = readdir(folder)) visit(entry->d_name);
  closedir(folder);
  return {};
}

Status canonical_path(const char* path, Text& canonical) {
  char* found = realpath(path, nullptr);
  if (found == nullptr) return system_error();
  canonical.append(found);
  free(found);
  return {};
}

}  // namespace thimble::os

#endif
