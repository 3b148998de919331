#include "import/torch/script/aliases.h"

namespace thimble::torch::script {
namespace {

// Select will not do, as the two need have one shape only if the condition holds.
Value either(Scope& scope, Value condition, Value if_true, Value if_false) {
  const std::unique_ptr<Scope> first = scope.nested();
  const std::unique_ptr<Scope> second = scope.nested();
  const Value result = scope.emit_if(condition, {*first, {first->use(scope.symbol(if_true))}},
                                     {*second, {second->use(scope.symbol(if_false))}})[0];
  scope.builder().graph()[result].dims = scope.builder().info(if_false).dims;
  return result;
}

}  // namespace

void Aliases::link(const Scope& scope, const Datum& made, const Datum& source, const Datum& condition) {
  if (identity(source) != nullptr) links_.push_back({made, source, condition, scope.symbol(Value::kAbsent)});
}

void Aliases::follow(Scope& scope, const Link& link, const Datum& from, const Datum& to) {
  if (stale.contains(identity(to))) return;
  if (to.is_tensor() && !link.condition.is_none() && scope.sees(link.home) && !stale.contains(identity(from))) {
    try {
      const Value now = from.value(scope);
      const Value before = to.value(scope);
      return to.as_tensor().write(scope, either(scope, link.condition.value(scope), now, before));
    } catch (const Error& error) {
      // The source is a view whose bounds were worked out within a branch.
      if (!is_raised(error)) throw;
    }
  }
  stale.insert(identity(to));
}

Identities Aliases::spread_write(Scope& scope, const Datum& written) {
  budget_.spend(links_.size() / 16);
  Identities targets = {identity(written)};
  for (auto link = links_.rbegin(); link != links_.rend(); ++link) {
    if (!targets.contains(identity(link->made))) continue;
    follow(scope, *link, link->made, link->source);
    targets.insert(identity(link->source));
  }
  Identities changed = targets;
  for (const Link& link : links_) {
    if (targets.contains(identity(link.made)) || !changed.contains(identity(link.source))) continue;
    follow(scope, link, link.source, link.made);
    changed.insert(identity(link.made));
  }
  if (std::ranges::any_of(changed, [&](const void* one) { return is_frozen(one); })) refuse();
  return targets;
}

Identities Aliases::sources_of(const Datum& datum, const Identities& ends) const {
  budget_.spend(links_.size() / 16);
  Identities sources = {identity(datum)};
  for (auto link = links_.rbegin(); link != links_.rend(); ++link) {
    const void* made = identity(link->made);
    if (sources.contains(made) && !ends.contains(made)) sources.insert(identity(link->source));
  }
  sources.erase(nullptr);
  return sources;
}

void Aliases::require_current(const Datum& datum) const {
  if (stale.contains(identity(datum))) refuse();
}

void Aliases::refuse() {
  throw Error(
      unsupported("a value is changed in place that, after a branch or loop, may or may not be another. "
                  "Clone it first"));
}

}  // namespace thimble::torch::script
