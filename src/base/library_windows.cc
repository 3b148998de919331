#ifdef _WIN32

#define WIN32_LEAN_AND_MEAN
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include "base/library.h"
#include "base/wide_path.h"

namespace thimble::os {

Status open_library(const char* path, Library*& library) {
  Array<wchar_t> wide;
  THIMBLE_TRY(widen_path(path, wide));
  std::replace(wide.begin(), wide.end(), L'/', L'\\');
  // What a library needs may lie beside it.
  const bool has_folder = std::count(wide.begin(), wide.end(), L'\\') != 0;
  const DWORD places = LOAD_LIBRARY_SEARCH_DEFAULT_DIRS | (has_folder ? LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR : 0);
  // Otherwise a file that is no library stops the program at a message box.
  DWORD mode = 0;
  SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode);
  HMODULE module = LoadLibraryExW(wide.begin(), nullptr, places);
  const DWORD error = GetLastError();
  SetThreadErrorMode(mode, nullptr);
  if (module == nullptr) {
    return Status::make(THIMBLE_IO_ERROR, "cannot load the library: Windows error {}", {error});
  }
  library = reinterpret_cast<Library*>(module);
  return {};
}

void* find_symbol(Library* library, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(reinterpret_cast<HMODULE>(library), name));
}

void close_library(Library* library) {
  if (library != nullptr) FreeLibrary(reinterpret_cast<HMODULE>(library));
}

}  // namespace thimble::os

#endif
