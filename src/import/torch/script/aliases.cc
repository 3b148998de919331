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

bool Aliases::is_exact(const Scope& scope, const Link& link) const {
  return link.source.is_tensor() && !link.condition.is_none() && scope.sees(link.home) &&
         !stale.contains(identity(link.made)) && !stale.contains(identity(link.source));
}

void Aliases::copy_if(Scope& scope, Value condition, const Datum& from, const Datum& to) {
  try {
    const Value now = from.value(scope);
    const Value before = to.value(scope);
    to.as_tensor().write(scope, either(scope, condition, now, before));
  } catch (const Error& error) {
    // One is a view whose bounds were worked out within a branch.
    if (!is_raised(error)) throw;
    stale.insert(identity(to));
  }
}

// The write goes down to all that the value may be, and from those up to all else that may be them.
Identities Aliases::spread_write(Scope& scope, const Datum& written) {
  struct Change {
    int routes = 0;
    Value condition = Value::kAbsent;  // in which runs the write is to it; absent for all
  };
  budget_.spend(links_.size() / 16);
  Builder& b = scope.builder();
  std::map<const void*, Change> changes = {{identity(written), {}}};
  Identities targets = {identity(written)};
  for (auto link = links_.rbegin(); link != links_.rend(); ++link) {
    if (!targets.contains(identity(link->made))) continue;
    targets.insert(identity(link->source));
    Change& change = changes[identity(link->source)];
    ++change.routes;
    if (!is_exact(scope, *link)) {
      stale.insert(identity(link->source));
      continue;
    }
    Value condition = link->condition.value(scope);
    const Value reached = changes[identity(link->made)].condition;
    if (reached != Value::kAbsent) condition = b.binary(BinaryFn::kAnd, reached, condition);
    copy_if(scope, condition, link->made, link->source);
    change.condition =
        change.condition == Value::kAbsent ? condition : b.binary(BinaryFn::kOr, change.condition, condition);
  }

  for (const Link& link : links_) {
    const auto source = changes.find(identity(link.source));
    if (source == changes.end() || identity(link.made) == identity(written)) continue;
    // It has the news already if that came by this link alone.
    if (targets.contains(identity(link.made)) && source->second.routes == 1) continue;
    ++changes[identity(link.made)].routes;
    if (is_exact(scope, link)) {
      copy_if(scope, link.condition.value(scope), link.source, link.made);
    } else {
      stale.insert(identity(link.made));
    }
  }
  for (const auto& [changed, change] : changes) {
    if (is_frozen(changed)) refuse();
    targets.insert(changed);
  }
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
