#include "import/torch/script/region.h"

namespace thimble::torch::script {

std::optional<Datum> Place::get(Scope& scope) const {
  if (storage) return Tensor(scope, scope.use(storage->contents));
  const Instance* instance = held<Instance>(holder);
  if (instance == nullptr) return shallow_copy(holder);
  const auto found = instance->attributes.find(attribute);
  return found != instance->attributes.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<Form> Place::describe_before(Flow& flow, Scope& scope) const {
  const std::optional<Datum> value = get(scope);
  if (!value) return std::nullopt;
  // All that it holds is there already, but contents are got as a copy.
  const bool is_copy = held<Instance>(holder) == nullptr;
  return describe(scope, flow.budget(), *value, [&](const Datum& part) { return !is_copy || part != *value; });
}

void Place::set(Flow& flow, const Datum& value) const {
  Instance* instance = held<Instance>(holder);
  if (instance == nullptr && held<Unknown>(value) != nullptr) {
    flow.is_derailed = true;
    return;
  }
  if (instance == nullptr && held<Choice>(value) != nullptr) {
    throw Error(unsupported("a branch, loop or call changes the keys of a dict, or the rank of a tensor in place"));
  }
  if (storage) return flow.scope().write(storage, value.value(flow.scope()));
  flow.save(holder);
  if (instance == nullptr) return swap_contents(holder, shallow_copy(value));
  instance->attributes[attribute] = flow.keep(value);
}

Region::Region(Flow& flow, Graph graph)
    : flow_(flow),
      outer_scope_(flow.scope()),
      outer_(flow.region_),
      nested_(graph == Graph::kNested ? outer_scope_.nested() : nullptr),
      saved_{{flow.frame, shallow_copy(flow.frame)}},
      stale_(flow.aliases().stale) {
  flow.budget().spend(16 + held<Instance>(flow.frame)->attributes.size() + stale_.size());
  flow.scope_ = &scope();
  flow.region_ = this;
}

Region::~Region() {
  if (is_entered_) cross();
  if (nested_ && !is_kept_) nested_->discard();
}

void Region::cross() {
  is_entered_ = !is_entered_;
  flow_.scope_ = is_entered_ ? &scope() : &outer_scope_;
  flow_.region_ = is_entered_ ? this : outer_;
  for (const auto& [container, other] : saved_) swap_contents(container, other);
  for (auto& [storage, other] : saved_storages_) std::swap(storage->contents, other);
  std::swap(stale_, flow_.aliases().stale);
}

// No container outside has been changed when this is first needed, but for the frame.
void Region::count_holders() {
  holders_.emplace();
  for (Data pending = {is_entered_ ? saved_[0].second : shallow_copy(saved_[0].first)}; !pending.empty();) {
    const Datum next = std::move(pending.back());
    pending.pop_back();
    flow_.budget().spend(1);
    if (identity(next) != nullptr && (*holders_)[identity(next)]++ != 0) continue;
    std::ranges::move(parts_of(next), std::back_inserter(pending));
  }
}

int Region::holders(const void* identity) {
  if (!holders_) count_holders();
  const auto found = holders_->find(identity);
  return found != holders_->end() ? found->second : 0;
}

void Region::save(const Datum& container) {
  const bool is_saved = std::ranges::any_of(saved_, [&](const auto& entry) { return entry.first == container; });
  if (!is_saved && holders(identity(container)) != 0) saved_.emplace_back(container, shallow_copy(container));
}

void Region::add_written(const Identities& identities) {
  written_.insert(identities.begin(), identities.end());
  if (outer_ != nullptr) outer_->add_written(identities);
}

bool Region::has_lasting_changes() {
  return std::ranges::any_of(written_, [&](const void* one) { return holders(one) != 0; });
}

void Region::list_changes() {
  for (const auto& [container, before] : saved_) {
    const Instance* instance = held<Instance>(container);
    if (instance == nullptr) {
      changed_.push_back({container});
      continue;
    }
    for (const auto& [name, value] : instance->attributes) {
      if (Place{before, name}.get(scope()) != value) changed_.push_back({container, name});
    }
  }
  for (const auto& [storage, contents] : scope().undo_changes()) {
    saved_storages_.emplace_back(storage, std::exchange(storage->contents, scope().symbol(contents)));
    changed_.push_back({.storage = storage});
  }
}

std::optional<std::string> Region::follow(const Flow::Action& action) {
  std::optional<std::string> failure;
  try {
    result_ = flow_.describe(action());
    list_changes();
  } catch (const Error& error) {
    if (!is_raised(error)) throw;
    failure = error.what();
  }
  cross();
  return failure;
}

bool Region::has(const Place& place) const {
  if (held<Instance>(place.holder) == nullptr) return true;
  const auto saved = std::ranges::find(saved_, place.holder, &std::pair<Datum, Datum>::first);
  return held<Instance>(saved != saved_.end() ? saved->second : place.holder)->attributes.contains(place.attribute);
}

Form Region::form_of(const Place& place) {
  flow_.budget().spend(saved_.size() + saved_storages_.size());
  cross();
  Form form = flow_.describe(place.get(scope()).value());
  cross();
  return form;
}

}  // namespace thimble::torch::script
