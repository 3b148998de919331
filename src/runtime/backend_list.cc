#include "runtime/backend_list.h"

#include "runtime/model.h"

namespace thimble {

BackendList::~BackendList() {
  for (const OpenBackend& open : opened()) {
    if (open.backend->close != nullptr) open.backend->close(open.state);
  }
  unload_plugins(plugins_);
}

Status BackendList::open(const Model& model, const thimble_session_options& options) {
  std::string_view rest = options.backends != nullptr ? options.backends : builtin_backends()[0]->name;
  size_t left = std::count(rest.begin(), rest.end(), ',') + 1;
  THIMBLE_TRY(memory_.make(opened_, left));
  bool has_looked = false;
  while (left-- > 0) {
    const std::string_view name(rest.data(), std::min(rest.find(','), rest.size()));
    rest.remove_prefix(std::min(name.size() + 1, rest.size()));
    // A session that asks for nothing of plug-ins does not wait for them to load.
    if ((options.backend_path != nullptr || find(name) == nullptr) && !std::exchange(has_looked, true)) {
      THIMBLE_TRY(load_plugins(options.backend_path, model.log(), memory_, plugins_));
    }
    OpenBackend& next = opened_[count_] = {find(name)};
    if (next.backend == nullptr) return missing(name);
    const Backend& backend = *next.backend;
    Status status = backend.open != nullptr ? backend.open({backend, model, options}, next.state) : Status();
    if (status.ok()) {
      ++count_;
    } else if (status.code() == THIMBLE_UNSUPPORTED && count_ + left != 0) {
      model.log().write(THIMBLE_LOG_WARNING, "going on without backend {}: {}", {backend.name, status.message()});
    } else {
      return std::move(status).within("backend {}", backend.name);
    }
  }
  return {};
}

const Backend* BackendList::find(std::string_view name) const {
  for (const auto backends : {builtin_backends(), plugins_.backends}) {
    for (const Backend* backend : backends) {
      if (name == backend->name || (name == backend->alias && !name.empty())) return backend;
    }
  }
  return nullptr;
}

Status BackendList::missing(std::string_view name) const {
  Text known;
  for (const auto backends : {builtin_backends(), plugins_.backends}) {
    for (const Backend* backend : backends) known.format(known.size() == 0 ? "{}" : ", {}", {backend->name});
  }
  Text asked;
  asked.append(name);
  return invalid_argument("there is no backend \"{}\"; this library has {}{}", asked, known, plugins_.skipped);
}

Status BackendList::choose(const Node& node, const OpenBackend*& chosen) const {
  const char* refusal = nullptr;
  for (const OpenBackend& open : opened()) {
    chosen = &open;
    refusal = open.backend->refusal(node, open.state);
    if (refusal == nullptr) return {};
  }
  return unsupported("backend {} cannot run it: {}", chosen->backend->name, refusal);
}

}  // namespace thimble
