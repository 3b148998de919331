// A Session's plug-ins. A tailored library has none unless it was asked to.
#include "backends/plugin/search.h"
#include "runtime/backend_list.h"
#include "runtime/node_view.h"
#include "runtime/selection.h"

namespace thimble {

#if !defined(THIMBLE_TAILORED) || defined(THIMBLE_HOLDS_PLUGINS)

Status load_plugins(const char* folder, const Logger& log, Pool& memory, LoadedPlugins& loaded) {
  Text skipped;
  const auto report = [&](const char* path, const char* reason, bool is_fault) {
    log.write(is_fault ? THIMBLE_LOG_WARNING : THIMBLE_LOG_INFO, "looking for plug-ins, skipped {}: {}",
              {path, reason});
    if (is_fault) skipped.format(". Skipped {}: {}", {path, reason});
  };
  THIMBLE_TRY(plugin::search(folder, report, memory, loaded.backends));
  if (folder == nullptr && plugin::built_in_folders().empty()) {
    skipped.append(". For a plug-in, give its folder as the backend path");
  }
  return copy_text(skipped.c_str(), memory, loaded.skipped);
}

void unload_plugins(const LoadedPlugins& loaded) {
  for (const Backend* backend : loaded.backends)
    os::close_library(static_cast<const plugin::Plugin*>(backend)->library);
}

#else

Status load_plugins(const char* /*folder*/, const Logger& /*log*/, Pool& /*memory*/, LoadedPlugins& loaded) {
  loaded.skipped = ", and was tailored without --plugins";
  return {};
}

void unload_plugins(const LoadedPlugins& /*loaded*/) {}

#endif

}  // namespace thimble
