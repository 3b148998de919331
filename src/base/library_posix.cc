#ifndef _WIN32

#include <dlfcn.h>

#include "base/library.h"

namespace thimble::os {

Status open_library(const char* path, Library*& library) {
  void* handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) return Status::make(THIMBLE_IO_ERROR, "cannot load the library: {}", {dlerror()});
  library = static_cast<Library*>(handle);
  return {};
}

void* find_symbol(Library* library, const char* name) { return dlsym(library, name); }

void close_library(Library* library) {
  if (library != nullptr) dlclose(library);
}

}  // namespace thimble::os

#endif
