// Finds and loads plug-ins, by the rules in docs/backends.md.
#pragma once

#include "backends/plugin/plugin.h"

namespace thimble::plugin {

struct Version {
  // Whether a plug-in of that version loads in a host of this one.
  constexpr bool takes(Version plugin) const {
    return plugin.major_number == major_number && plugin.minor_number <= minor_number;
  }

  uint32_t major_number;
  uint32_t minor_number;
};

// VENDOR_NAME_backend.so, and then any number of .DIGITS. On Windows it is .dll.
bool is_plugin_name(std::string_view name);

// Those that the build named, in THIMBLE_BACKEND_PATHS. It has a file to itself, which is all that they rebuild.
std::span<const char* const> built_in_folders();

// Is told of each folder or file that is skipped. Some are no fault: a second link to a plug-in, or a name that is only
// like a plug-in's.
using SkipReport = FunctionRef<void(const char* path, const char* reason, bool is_fault)>;

// Looks in `folder` alone or, if that is null, in the built-in ones. Each of the backends is a Plugin, in `memory`,
// whose library is the caller's to close; that holds on failure too, which is only for want of memory.
Status search(const char* folder, SkipReport report, Pool& memory, std::span<const Backend* const>& backends);

}  // namespace thimble::plugin
