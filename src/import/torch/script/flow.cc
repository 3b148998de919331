// Branches. Loops and state are in loops.cc.
#include "import/torch/script/flow.h"

#include "import/common/checks.h"
#include "import/torch/script/region.h"

namespace thimble::torch::script {
namespace {

// One way that a branch can go.
struct Side {
  Region& region;
  Packed packed = {};
};

// Whether it only names constant scalars, as most that test a Choice do.
bool is_trivial(const Side& side) {
  const Builder& b = side.region.scope().builder();
  return b.graph().nodes.empty() && std::ranges::all_of(side.packed.values, [&](Value value) {
           return b.is_constant(value) && b.rank(value) == 0;
         });
}

Values emit_branch(Scope& scope, Value condition, const Side& first, const Side& second) {
  if (!is_trivial(first) || !is_trivial(second)) {
    first.region.keep();
    second.region.keep();
    return scope.emit_if(condition, {first.region.scope(), first.packed.values},
                         {second.region.scope(), second.packed.values});
  }
  Builder& b = scope.builder();
  const auto constant = [&](const Side& side, size_t index) {
    return b.graph().add(side.region.scope().builder().info(side.packed.values[index]));
  };
  Values results(first.packed.values.size());
  for (size_t index = 0; index < results.size(); ++index) {
    results[index] = b.select(condition, constant(first, index), constant(second, index));
  }
  return results;
}

Datum join_sides(Flow& flow, const Datum& condition, Side first, Side second) {
  Scope& scope = flow.scope();
  for (const Side* side : {&first, &second}) flow.aliases().stale.merge(Identities(side->region.stale()));
  std::vector<Form> forms;
  const auto add = [&](const Form& one, const Form& other, Lengths lengths) {
    forms.push_back(join(one, other, lengths));
    pack(first.region.scope(), flow.aliases(), one, forms.back(), first.packed);
    pack(second.region.scope(), flow.aliases(), other, forms.back(), second.packed);
  };
  std::vector<Place> places;
  for (const Side* side : {&first, &second}) {
    for (const Place& place : side->region.changed()) {
      flow.budget().spend(places.size() / 16);
      // A variable that just one side has is that side's own.
      if (!first.region.has(place) || !second.region.has(place) || std::ranges::count(places, place) != 0) continue;
      places.push_back(place);
      add(first.region.form_of(place), second.region.form_of(place), place.lengths());
    }
  }
  add(first.region.result(), second.region.result(), Lengths::kChoice);

  Unpacker unpacker(scope, emit_branch(scope, condition.value(scope), first, second));
  for (size_t index = 0; index < places.size(); ++index) places[index].set(flow, unpacker.unpack(forms[index]));
  Datum result = unpacker.unpack(forms.back());

  for (size_t index = 0; index < unpacker.mutables().size(); ++index) {
    for (const Side* side : {&first, &second}) {
      const Datum& source = side->packed.mutables.at(index);
      const bool is_outer = source.is_tensor() && scope.sees(source.as_tensor().storage()->contents);
      const Datum when = !is_outer ? Datum() : side == &first ? condition : flow.negation(condition);
      flow.aliases().link(scope, unpacker.mutables()[index], source, when);
    }
  }
  return result;
}

}  // namespace

// Emptying each one first also keeps a long chain from being freed by recursion.
Flow::~Flow() {
  for (const Datum& datum : kept_) {
    if (datum.is_sequence()) datum.items().clear();
    if (datum.kind() == Datum::Kind::kDict) datum.entries().clear();
    if (Instance* instance = held<Instance>(datum)) instance->attributes.clear();
  }
}

Datum Flow::keep(Datum datum) {
  if (datum.kind() >= Datum::Kind::kList) kept_.push_back(datum);
  return datum;
}

Form Flow::describe(const Datum& datum) {
  return script::describe(scope(), budget_, datum, [&](const Datum& part) {
    if (region_ == nullptr || identity(part) == nullptr) return false;
    if (!part.is_tensor()) return region_->holders(identity(part)) != 0;
    return !part.as_tensor().is_view() && part.as_tensor().storage()->home < scope().id();
  });
}

void Flow::save(const Datum& container) {
  if (region_ != nullptr) region_->save(container);
}

void Flow::note_write(const Datum& datum) {
  if (!datum.is_tensor()) save(datum);
  const Identities targets = aliases_.spread_write(scope(), datum);
  if (region_ != nullptr) region_->add_written(targets);
}

void Flow::require(const Datum& condition, const std::string& message) {
  if (!condition.is_known()) return lower::require(builder(), condition.value(scope()), message);
  if (!condition.as_bool()) throw Error(invalid_argument("{}", message));
}

Datum Flow::negation(const Datum& condition) const {
  return Datum::number(scope(), builder().unary(UnaryFn::kNot, condition.value(scope())));
}

Datum Flow::as_condition(const Datum& condition) {
  if (condition.kind() == Datum::Kind::kBool) return condition;
  expect(held<Unknown>(condition) != nullptr, "a condition must be a bool, not {}", condition.kind_name());
  is_derailed = true;
  return Datum::number(scope(), builder().graph().add({DType::kBool, Dims()}));
}

Datum Flow::branch(const Datum& given, const Action& if_true, const Action& if_false) {
  const Datum condition = as_condition(given);
  if (condition.is_known()) return condition.as_bool() ? if_true() : if_false();

  std::optional<std::string> true_failure;
  std::optional<std::string> false_failure;
  {
    Region first(*this);
    true_failure = first.follow(if_true);
    if (!true_failure) {
      Region second(*this);
      false_failure = second.follow(if_false);
      if (!false_failure) return join_sides(*this, condition, {first}, {second});
    }
  }
  // The side that does not fail needs no subgraph.
  require(true_failure ? negation(condition) : condition, true_failure ? *true_failure : *false_failure);
  return true_failure ? if_false() : if_true();
}

Datum Flow::select(const Datum& index, int64_t first, int64_t last, const std::function<Datum(int64_t)>& action) {
  const Budget::Level level(budget_);
  if (last - first == 1) return action(first);
  const int64_t middle = first + (last - first) / 2;
  const Value is_low = builder().compare(CompareFn::kLess, index.value(scope()), Datum::integer(middle).value(scope()));
  return branch(
      Datum::number(scope(), is_low), [&] { return select(index, first, middle, action); },
      [&] { return select(index, middle, last, action); });
}

Datum Flow::resolve(const Datum& datum, const std::function<Datum(const Datum&)>& action) {
  const Choice* choice = held<Choice>(datum);
  if (choice == nullptr) return action(datum);
  return select(choice->selector, 0, std::ssize(choice->alternatives),
                [&](int64_t index) { return action(choice->alternatives[static_cast<size_t>(index)]); });
}

}  // namespace thimble::torch::script
