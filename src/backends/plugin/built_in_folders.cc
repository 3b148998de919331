#include "backends/plugin/search.h"

// String literals, each with a comma after it.
#ifndef THIMBLE_BACKEND_FOLDERS
#define THIMBLE_BACKEND_FOLDERS
#endif

namespace thimble::plugin {

std::span<const char* const> built_in_folders() {
  static constexpr const char* kFolders[] = {THIMBLE_BACKEND_FOLDERS nullptr};
  return std::span(kFolders).first(std::size(kFolders) - 1);
}

}  // namespace thimble::plugin
