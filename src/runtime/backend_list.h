// The backends that one Session has opened, in order of preference.
#pragma once

#include "runtime/backend.h"

namespace thimble {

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
  Status find(std::string_view name, const Backend*& found) const;

  Pool memory_;
  OpenBackend* opened_ = nullptr;
  size_t count_ = 0;
};

}  // namespace thimble
