// Tensors and containers that are the same one in some runs only, as after `y = x if flag else x + 1`.
//
// A write to one reaches the other under the same condition, if that is at hand. If not, the other becomes stale, and
// to use it is refused. So a model that cannot be followed is never given a wrong answer.
#pragma once

#include <set>

#include "import/torch/script/budget.h"
#include "import/torch/script/objects.h"

namespace thimble::torch::script {

using Identities = std::set<const void*>;

class Aliases {
 public:
  explicit Aliases(Budget& budget) : budget_(budget) {}

  // `made` is new, and is `source` whenever the condition, a bool of this Scope, holds. With None for a condition it
  // just may be. Nothing is recorded of a source that cannot change.
  void link(const Scope& scope, const Datum& made, const Datum& source, const Datum& condition = {});
  // A RuntimeList holds a copy of it, so it must not change.
  void freeze(const Datum& datum) { frozen_.try_emplace(identity(datum), datum); }
  // It is not to be used again.
  void retire(const Datum& datum) {
    stale.insert(identity(datum));
    retired_.push_back(datum);
  }
  bool is_frozen(const void* identity) const { return frozen_.contains(identity); }

  // Passes a write on. Gives all that it may have changed.
  Identities spread_write(Scope& scope, const Datum& written);
  // Itself and all that it may be, looking no further than the `ends`.
  Identities sources_of(const Datum& datum, const Identities& ends = {}) const;

  void require_current(const Datum& datum) const;
  [[noreturn]] static void refuse();

  // Each branch starts from the same set.
  Identities stale;

 private:
  struct Link {
    Datum made;
    Datum source;
    Datum condition;
    Symbol home;
  };

  bool is_exact(const Scope& scope, const Link& link) const;
  void copy_if(Scope& scope, Value condition, const Datum& from, const Datum& to);

  Budget& budget_;
  std::vector<Link> links_;  // a source's own links come before it is a source
  // These two keep their values alive, so that no other gets the same identity.
  std::map<const void*, Datum> frozen_;
  Data retired_;
};

}  // namespace thimble::torch::script
