#include "import/common/subgraph.h"

#include "import/common/expression.h"
#include "import/common/shapes.h"
#include "ops/control.h"

namespace thimble::lower {
namespace {

Values joined(Values first, const Values& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// Those of `values`, which a subgraph's results must share.
std::vector<Encoding> shared_encodings(const Builder& b, const Values& values, const Branch& other) {
  expect(values.size() == other.results.size(), "a subgraph gives {} values instead of {}", other.results.size(),
         values.size());
  std::vector<Encoding> encodings;
  for (const Value value : values) {
    const Encoding& given = other.graph.b.encoding(other.results[encodings.size()]);
    expect(given == b.encoding(value), "a subgraph gives {} instead of {}", given.type, b.type(value));
    encodings.push_back(given);
  }
  return encodings;
}

std::optional<Dims> rank_only(const ValueInfo& info) {
  return info.dims ? std::optional(Dims(info.dims->size(), kUnknownDim)) : std::nullopt;
}

}  // namespace

Value Subgraph::capture(Value outer) {
  if (outer == Value::kAbsent) return outer;
  const auto [entry, is_new] = captures_.try_emplace(outer);
  const ValueInfo& info = outer_.info(outer);
  if (is_new) entry->second = b.graph().add({info.encoding, info.dims, info.constant});
  return entry->second;
}

Values Subgraph::captured() const {
  Values values;
  for (const auto& entry : captures_) {
    if (!outer_.is_constant(entry.first)) values.push_back(entry.first);
  }
  return values;
}

void Subgraph::finish(const Values& arguments, Values results) {
  for (const Value argument : arguments) b.graph().inputs.push_back(capture(argument));
  b.graph().outputs = std::move(results);
}

Values branch(Builder& b, Value condition, const Branch& if_true, const Branch& if_false) {
  const std::vector<Encoding> encodings = shared_encodings(if_true.graph.b, if_true.results, if_false);
  Values arguments;
  std::ranges::set_union(if_true.graph.captured(), if_false.graph.captured(), std::back_inserter(arguments));
  for (const Branch* side : {&if_true, &if_false}) side->graph.finish(arguments, side->results);
  return b.emit_many(Op::kCase, {if_false.graph.b.index(), if_true.graph.b.index()}, joined({condition}, arguments),
                     encodings);
}

Values loop(Builder& b, const Values& first, const Branch& body) {
  const std::vector<Encoding> encodings = shared_encodings(b, first, body);
  const Values arguments = body.graph.captured();
  body.graph.finish(arguments, body.results);
  const Values inputs = joined(first, arguments);
  Builder condition = b.subgraph();
  for (const Value input : inputs) condition.input(b.encoding(input), std::nullopt);
  condition.graph().outputs = {condition.graph().inputs.at(0)};
  return b.emit_many(Op::kWhile, encode_attrs(WhileAttrs{condition.index(), body.graph.b.index()}), inputs, encodings);
}

Values repeat(Builder& b, Value count, const Values& first, FunctionRef<Values(Subgraph&, Value, const Values&)> step) {
  const Expr limit = Expr(b, index_vector(b, count)).reshape({});
  Subgraph body(b);
  body.b.input(DType::kBool, Dims{});
  const Expr index(body.b, body.b.input(DType::kInt32, Dims{}));
  Values carried;
  for (const Value value : first) carried.push_back(body.b.input(b.encoding(value), rank_only(b.info(value))));
  const Expr next = index + 1;
  const Values results = joined({next < body.capture(limit), next}, step(body, index, carried));
  Values last = loop(b, joined({limit > 0, limit.with(0)}, first), {body, results});
  last.erase(last.begin(), last.begin() + 2);
  for (size_t place = 0; place < last.size(); ++place) {
    if (const std::optional<Dims> dims = rank_only(b.info(first[place]))) b.assume_dims(last[place], *dims);
  }
  return last;
}

std::optional<Dims> common_dims(const std::optional<Dims>& first, const std::optional<Dims>& second) {
  if (!first || !second || first->size() != second->size()) return std::nullopt;
  Dims dims = *first;
  for (size_t axis = 0; axis < dims.size(); ++axis)
    dims[axis] = dims[axis] == (*second)[axis] ? dims[axis] : kUnknownDim;
  return dims;
}

}  // namespace thimble::lower
