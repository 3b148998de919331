#include "runtime/backend_list.h"

#include "runtime/model.h"

namespace thimble {

BackendList::~BackendList() {
  for (const OpenBackend& open : opened()) {
    if (open.backend->close != nullptr) open.backend->close(open.state);
  }
}

Status BackendList::open(const Model& model, const thimble_session_options& options) {
  std::string_view rest = options.backends != nullptr ? options.backends : builtin_backends()[0]->name;
  size_t left = std::count(rest.begin(), rest.end(), ',') + 1;
  THIMBLE_TRY(memory_.make(opened_, left));
  while (left-- > 0) {
    const std::string_view name(rest.data(), std::min(rest.find(','), rest.size()));
    rest.remove_prefix(std::min(name.size() + 1, rest.size()));
    OpenBackend& next = opened_[count_] = {};
    THIMBLE_TRY(find(name, next.backend));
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

Status BackendList::find(std::string_view name, const Backend*& found) const {
  Text known;
  for (const Backend* candidate : builtin_backends()) {
    found = candidate;
    if (name == candidate->name || (name == candidate->alias && !name.empty())) return {};
    known.format(known.size() == 0 ? "{}" : ", {}", {candidate->name});
  }
  Text asked;
  asked.append(name);
  return invalid_argument("there is no backend \"{}\"; this library has {}", asked, known);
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
