// The backends that one Session has opened, in order of preference.
#pragma once

#include "runtime/backend.h"

namespace thimble {

// The plug-ins that one Session has loaded.
struct LoadedPlugins {
  std::span<const Backend* const> backends;
  const char* skipped = "";  // what to add to the message about a backend that is missing
};

// backends/plugin/loading.cc has these. `folder` is the session's option.
Status load_plugins(const char* folder, const Logger& log, Pool& memory, LoadedPlugins& loaded);
void unload_plugins(const LoadedPlugins& loaded);

class BackendList {
 public:
  BackendList() = default;
  BackendList(const BackendList&) = delete;
  BackendList& operator=(const BackendList&) = delete;
  ~BackendList();

  // Leaves out, with a warning, those that have no device; fails if that is all of them.
  Status open(const Model& model, const thimble_session_options& options);
  std::span<const OpenBackend> opened() const { return {opened_, count_}; }
  // The first that takes the node.
  Status choose(const Node& node, const OpenBackend*& chosen) const;

 private:
  // Null if there is none.
  const Backend* find(std::string_view name) const;
  Status missing(std::string_view name) const;

  Pool memory_;
  LoadedPlugins plugins_;
  OpenBackend* opened_ = nullptr;
  size_t count_ = 0;
};

}  // namespace thimble
