#include "import/torch/aten/scope.h"

#include <set>

#include "ops/control.h"

namespace thimble::torch {

Scope::Scope(Module& module) : builder_(module) {}

Scope::Scope(Scope* outer, Builder builder)
    : outer_(outer), root_(outer->root_), id_(++root_->last_id_), builder_(std::move(builder)) {}

std::unique_ptr<Scope> Scope::nested() { return std::unique_ptr<Scope>(new Scope(this, builder_.subgraph())); }

bool Scope::sees(Symbol symbol) const { return symbol.scope == id_ || (outer_ != nullptr && outer_->sees(symbol)); }

Value Scope::use(Symbol symbol) {
  if (symbol.scope == id_) return symbol.value;
  expect(outer_ != nullptr, "a value is used outside the branch or loop that made it");
  const Value outside = outer_->use(symbol);
  const auto [place, is_new] = captures_.try_emplace(outside);
  if (is_new) {
    const ValueInfo& info = outer_->builder_.info(outside);
    place->second = builder_.graph().add({info.encoding, info.dims, info.constant});
  }
  return place->second;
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
  return carried_.emplace_back(builder_.graph().add({encoding, std::move(dims)}));
}

Values Scope::emit_if(Value condition, const Branch& if_true, const Branch& if_false) {
  expect(if_true.results.size() == if_false.results.size(), "two branches give different numbers of results");
  std::set<Value> arguments;
  for (const Branch* branch : {&if_true, &if_false}) {
    for (const auto& [outside, inside] : branch->scope.captures_) {
      if (!builder_.is_constant(outside)) arguments.insert(outside);
    }
  }
  for (const Branch* branch : {&if_true, &if_false}) {
    Graph& graph = branch->scope.builder_.graph();
    for (const Value argument : arguments) graph.inputs.push_back(branch->scope.use(symbol(argument)));
    graph.outputs = branch->results;
  }

  const Builder& first = if_true.scope.builder_;
  const Builder& second = if_false.scope.builder_;
  std::vector<Encoding> encodings;
  for (size_t index = 0; index < if_true.results.size(); ++index) {
    encodings.push_back(first.encoding(if_true.results[index]));
    expect(encodings.back() == second.encoding(if_false.results[index]), "one branch gives {} and the other {}",
           encodings.back().type, second.type(if_false.results[index]));
  }
  Values inputs = {condition};
  inputs.insert(inputs.end(), arguments.begin(), arguments.end());
  Values results = builder_.emit_many(Op::kCase, {second.index(), first.index()}, inputs, encodings);
  for (size_t index = 0; index < results.size(); ++index) {
    builder_.graph()[results[index]].dims =
        common_dims(first.info(if_true.results[index]).dims, second.info(if_false.results[index]).dims);
  }
  return results;
}

Values Scope::emit_while(Value condition, const Values& first, const Branch& body, Value repeats) {
  Builder& inner = body.scope.builder_;
  const Values& carried = body.scope.carried_;
  expect(first.size() == carried.size() && body.results.size() == carried.size(),
         "a loop takes and gives different numbers of values");
  Graph& graph = inner.graph();
  Values inputs = {condition};
  std::vector<Encoding> encodings = {DType::kBool};
  inner.input(DType::kBool, std::nullopt);
  graph.outputs = {repeats};
  for (size_t index = 0; index < carried.size(); ++index) {
    inputs.push_back(first[index]);
    graph.inputs.push_back(carried[index]);
    graph.outputs.push_back(body.results[index]);
    encodings.push_back(inner.encoding(carried[index]));
    expect(encodings.back() == inner.encoding(body.results[index]), "a loop turns {} into {}", encodings.back().type,
           inner.type(body.results[index]));
  }
  for (const auto& [outside, inside] : body.scope.captures_) {
    if (builder_.is_constant(outside)) continue;
    inputs.push_back(outside);
    graph.inputs.push_back(inside);
  }

  Builder test = builder_.subgraph();
  for (const Value input : graph.inputs) test.input(inner.encoding(input), std::nullopt);
  test.graph().outputs = {test.graph().inputs[0]};
  Values results =
      builder_.emit_many(Op::kWhile, encode_attrs(WhileAttrs{test.index(), inner.index()}), inputs, encodings);
  results.erase(results.begin());
  for (size_t index = 0; index < results.size(); ++index) {
    builder_.graph()[results[index]].dims = inner.info(carried[index]).dims;
  }
  return results;
}

std::optional<Dims> common_dims(const std::optional<Dims>& first, const std::optional<Dims>& second) {
  if (!first || !second || first->size() != second->size()) return std::nullopt;
  Dims dims = *first;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (dims[axis] != (*second)[axis]) dims[axis] = kUnknownDim;
  }
  return dims;
}

}  // namespace thimble::torch
