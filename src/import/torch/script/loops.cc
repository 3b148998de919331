// Loops, and state, which is a loop from one call of the model to the next.
#include "import/torch/script/region.h"
#include "ops/control.h"

namespace thimble::torch::script {
namespace {

// Longer loops are unrolled only if they add nothing to the graph.
constexpr int64_t kMostUnrolled = 32;
constexpr int64_t kMostIterations = 50'000;
constexpr size_t kMostFoldedValues = 10'000;
constexpr int kMostPasses = 24;

bool meet(const Identities& first, const Identities& second) {
  return std::ranges::any_of(first, [&](const void* one) { return second.contains(one); });
}

// What one iteration passes to the next. It is found by following the body until that changes nothing new.
class Carried {
 public:
  explicit Carried(Flow& flow) : flow_(flow) {}

  // Takes in what a pass changed, and tells whether that calls for another.
  bool widen(Region& pass) {
    if (++passes_ > kMostPasses) throw Error(unsupported("a loop or a call keeps changing the kinds of its values"));
    bool is_wider = false;
    for (const Place& place : pass.changed()) {
      auto entry = std::ranges::find(entries_, place, &Entry::place);
      if (entry == entries_.end()) {
        const std::optional<Form> first = place.describe_before(flow_, flow_.scope());
        if (!first) continue;
        entry = entries_.insert(entry, {place, *first, *first});
        is_wider = true;
      }
      Form wider = join(entry->form, pass.form_of(place), Lengths::kRuntime);
      is_wider |= !is_unchanged(entry->form, wider);
      entry->form = std::move(wider);
    }
    return add_stale(pass, pass.stale()) || is_wider;
  }

  // The next iteration might read these, so it tells whether any from outside is new.
  bool add_stale(Region& pass, const Identities& identities) {
    bool is_new = false;
    for (const void* one : identities) is_new |= flow_.aliases().stale.insert(one).second && pass.holders(one) != 0;
    return is_new;
  }

  Packed pack_first() const {
    // They were current when they were described.
    const Identities stale = std::exchange(flow_.aliases().stale, {});
    Packed packed;
    for (const Entry& entry : entries_) pack(flow_.scope(), flow_.aliases(), entry.first, entry.form, packed);
    flow_.aliases().stale = stale;
    return packed;
  }

  Packed pack_next(Scope& scope, const std::function<Form(const Place&)>& form_of) const {
    Packed packed;
    for (const Entry& entry : entries_) pack(scope, flow_.aliases(), form_of(entry.place), entry.form, packed);
    return packed;
  }

  // Gives the tensors and containers that it made.
  Data install(Unpacker unpacker) const {
    for (const Entry& entry : entries_) entry.place.set(flow_, unpacker.unpack(entry.form));
    return unpacker.mutables();
  }

  Data install_as_inputs() const {
    Scope& scope = flow_.scope();
    return install({scope, [&](const Encoding& encoding, const auto& dims) { return scope.carry(encoding, dims); }});
  }

 private:
  struct Entry {
    Place place;
    Form first;
    Form form;
  };

  Flow& flow_;
  std::vector<Entry> entries_;
  int passes_ = 0;
};

// A body takes each carried value as a copy. That is wrong if the one that it passes on is also something else, and
// either is then written to. Gives the places of those that may be passed on as they came.
std::vector<size_t> check_copies(const Aliases& aliases, Region& pass, const Data& taken, const Data& passed) {
  Identities copies;
  for (const Datum& copy : taken) copies.insert(identity(copy));
  std::vector<Identities> sources;
  std::map<const void*, int> passings;
  for (const Datum& next : passed) {
    for (const void* source : sources.emplace_back(aliases.sources_of(next, copies))) ++passings[source];
  }
  std::vector<size_t> lingering;
  for (size_t index = 0; index < taken.size(); ++index) {
    const bool is_written = pass.written().contains(identity(taken[index]));
    for (const void* source : sources[index]) {
      const bool is_own = source == identity(taken[index]);
      const bool lasts = !is_own && (copies.contains(source) || pass.holders(source) != 0);
      if (is_own) lingering.push_back(index);
      if (is_written && (lasts || passings[source] > 1 || aliases.is_frozen(source))) Aliases::refuse();
      if (lasts && pass.written().contains(source)) Aliases::refuse();
    }
  }
  for (const void* written : pass.written()) {
    if (aliases.is_frozen(written) && pass.holders(written) != 0) Aliases::refuse();
  }
  return lingering;
}

// The places whose values may end up in this one, as iterations hand them on.
std::vector<size_t> origins(const Aliases& aliases, const Data& taken, const Data& passed, size_t place) {
  std::vector<size_t> found = {place};
  for (size_t done = 0; done < found.size(); ++done) {
    const Identities sources = aliases.sources_of(passed[found[done]]);
    for (size_t other = 0; other < taken.size(); ++other) {
      if (sources.contains(identity(taken[other])) && std::ranges::count(found, other) == 0) found.push_back(other);
    }
  }
  return found;
}

Datum is_zero(Scope& scope, Value count) {
  Builder& b = scope.builder();
  return Datum::number(scope, b.compare(CompareFn::kEqual, count, b.scalar(0, DType::kInt64)));
}

}  // namespace

// Tells whether it came to the end, rather than to a condition that is not known or a count that it gives up at.
bool Flow::unroll(const Loop& loop, const std::function<bool(int64_t)>& gives_up) {
  Attributes& variables = held<Instance>(frame)->attributes;
  const Attributes before = variables;
  for (int64_t count = 0; !gives_up(count); ++count) {
    const Datum goes_on = loop.goes_on(Datum::integer(count));
    if (!goes_on.is_number() || !goes_on.is_known()) return false;
    if (!goes_on.as_bool()) return true;
    loop.body(Datum::integer(count));
    // The body's own variables would otherwise seem to be changed by the next iteration's branches.
    budget_.spend(variables.size());
    std::erase_if(variables, [&](const auto& variable) { return !before.contains(variable.first); });
  }
  return false;
}

bool Flow::can_unroll(const Loop& loop) {
  if (loop.count && *loop.count <= kMostUnrolled) return true;
  Region trial(*this);
  const Graph& graph = builder().graph();
  bool ends = true;
  trial.follow([&] {
    ends = unroll(loop, [&](int64_t count) {
      const bool is_long = count > kMostUnrolled || loop.count;
      return count > kMostIterations || (is_long && (!graph.nodes.empty() || graph.values.size() > kMostFoldedValues));
    });
    return Datum();
  });
  return ends;
}

void Flow::loop(const Loop& loop) {
  if (!can_unroll(loop)) return emit_loop(loop);
  unroll(loop, [](int64_t /*count*/) { return false; });
}

void Flow::emit_loop(const Loop& loop) {
  Scope& outer = scope();
  const Datum starts = as_condition(loop.goes_on(Datum::integer(0)));
  for (Carried carried(*this);;) {
    Packed first = carried.pack_first();
    Region pass(*this);
    Data taken;
    Value next_count = Value::kAbsent;
    const std::optional<std::string> failure = pass.follow([&] {
      taken = carried.install_as_inputs();
      const Value count = scope().carry(DType::kInt64, Dims());
      const Datum is_first = is_zero(scope(), count);
      for (size_t at = 0; at < taken.size(); ++at) aliases_.link(scope(), taken[at], first.mutables[at], is_first);
      loop.body(Datum::number(scope(), count));
      next_count = builder().add(count, builder().scalar(1, DType::kInt64));
      return as_condition(loop.goes_on(Datum::number(scope(), next_count)));
    });
    if (failure) return require(negation(starts), *failure);
    if (carried.widen(pass)) continue;

    Packed next = carried.pack_next(pass.scope(), [&](const Place& place) { return pass.form_of(place); });
    bool has_new_stale = false;
    for (const size_t index : check_copies(aliases_, pass, taken, next.mutables)) {
      // It may still be the first value after the first iteration, which its link does not allow for.
      const Identities sources = aliases_.sources_of(first.mutables[index]);
      if (pass.written().contains(identity(taken[index]))) {
        has_new_stale |= carried.add_stale(pass, sources);
      } else if (meet(sources, pass.written())) {
        Aliases::refuse();
      }
    }
    if (has_new_stale) continue;

    pass.keep();
    first.values.push_back(Datum::integer(0).value(outer));
    next.values.push_back(next_count);
    const Value repeats = pass.result().source->value(pass.scope());
    const Values results = outer.emit_while(starts.value(outer), first.values, {pass.scope(), next.values}, repeats);
    const Data made = carried.install({outer, results});
    const Datum never_ran = is_zero(outer, results.back());
    for (size_t index = 0; index < made.size(); ++index) {
      aliases_.link(outer, made[index], first.mutables[index], never_ran);
      for (const size_t origin : origins(aliases_, taken, next.mutables, index)) {
        aliases_.link(outer, made[index], next.mutables[origin]);
      }
    }
    return;
  }
}

bool Flow::run_stateless(const std::function<void()>& call) {
  Region whole(*this, Region::Graph::kSame);
  call();
  return !whole.has_lasting_changes();
}

void Flow::run_with_state(const std::function<void()>& call) {
  Carried carried(*this);
  for (bool is_settled = false; !is_settled;) {
    Region pass(*this);
    Data taken;
    const std::optional<std::string> failure = pass.follow([&] {
      taken = carried.install_as_inputs();
      call();
      return Datum();
    });
    if (failure) throw Error(invalid_argument("{}", *failure));
    is_settled = !carried.widen(pass);
    if (!is_settled) continue;
    const auto form_of = [&](const Place& place) { return pass.form_of(place); };
    check_copies(aliases_, pass, taken, carried.pack_next(pass.scope(), form_of).mutables);
    const Data firsts = carried.pack_first().mutables;
    for (size_t index = 0; index < taken.size(); ++index) {
      const bool is_written = meet({identity(taken[index]), identity(firsts[index])}, pass.written());
      if (is_written && pass.holders(identity(firsts[index])) > 1) Aliases::refuse();
    }
  }

  Builder& b = builder();
  std::vector<AttrWords> variables;
  Values present;
  for (const Value first : carried.pack_first().values) {
    variables.push_back(encode_attrs(VariableAttrs{b.variable(first)}));
    present.push_back(b.emit(Op::kReadVariable, variables.back(), {}, b.encoding(first)));
  }
  carried.install({scope(), present});
  call();
  const Values next =
      carried.pack_next(scope(), [&](const Place& place) { return describe(*place.get(scope())); }).values;
  for (size_t index = 0; index < next.size(); ++index) {
    if (next[index] != present[index]) b.emit_many(Op::kWriteVariable, variables[index], {next[index]}, {});
  }
}

}  // namespace thimble::torch::script
