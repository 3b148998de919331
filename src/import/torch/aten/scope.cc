#include "import/torch/aten/scope.h"

namespace thimble::torch {

Scope::Scope(Module& module) : main_(module), builder_(*main_) {}

Scope::Scope(Scope* outer)
    : outer_(outer), root_(outer->root_), id_(++root_->last_id_), subgraph_(outer->builder_), builder_(subgraph_->b) {}

std::unique_ptr<Scope> Scope::nested() { return std::unique_ptr<Scope>(new Scope(this)); }

bool Scope::sees(Symbol symbol) const { return symbol.scope == id_ || (outer_ != nullptr && outer_->sees(symbol)); }

Value Scope::use(Symbol symbol) {
  if (symbol.scope == id_) return symbol.value;
  expect(outer_ != nullptr, "a value is used outside the branch or loop that made it");
  return subgraph_->capture(outer_->use(symbol));
}

void Scope::write(const std::shared_ptr<Storage>& storage, Value contents) {
  if (storage->contents.scope != id_ && storage->home < id_) overwritten_.emplace_back(storage, storage->contents);
  storage->contents = symbol(contents);
}

std::vector<Scope::Change> Scope::undo_changes() {
  std::vector<Change> changes;
  for (const auto& [storage, before] : std::exchange(overwritten_, {})) {
    changes.push_back({storage, use(std::exchange(storage->contents, before))});
  }
  return changes;
}

void Scope::discard() {
  for (const auto& [storage, before] : std::exchange(overwritten_, {})) storage->contents = before;
  builder_.module().graphs.resize(builder_.index());
}

Value Scope::carry(const Encoding& encoding, std::optional<Dims> dims) {
  return builder_.input(encoding, std::move(dims));
}

Values Scope::emit_if(Value condition, const Branch& if_true, const Branch& if_false) {
  Values results = lower::branch(builder_, condition, {*if_true.scope.subgraph_, if_true.results},
                                 {*if_false.scope.subgraph_, if_false.results});
  for (size_t index = 0; index < results.size(); ++index) {
    const auto dims_in = [&](const Branch& side) { return side.scope.builder_.info(side.results[index]).dims; };
    builder_.graph()[results[index]].dims = common_dims(dims_in(if_true), dims_in(if_false));
  }
  return results;
}

Values Scope::emit_while(Value condition, const Values& first, const Branch& body, Value repeats) {
  const auto after = [](Value one, Values rest) {
    rest.insert(rest.begin(), one);
    return rest;
  };
  Graph& inner = body.scope.builder_.graph();
  const Values carried = inner.inputs;
  expect(first.size() == carried.size(), "a loop carries {} values, not {}", carried.size(), first.size());
  inner.inputs = after(inner.add({DType::kBool}), carried);
  Values results =
      lower::loop(builder_, after(condition, first), {*body.scope.subgraph_, after(repeats, body.results)});
  results.erase(results.begin());
  for (size_t index = 0; index < results.size(); ++index)
    builder_.graph()[results[index]].dims = inner[carried[index]].dims;
  return results;
}

}  // namespace thimble::torch
