// Branches and loops. A subgraph sees only its inputs, so what it uses of the graph around it becomes one.
#pragma once

#include <map>

#include "base/function_ref.h"
#include "graph/builder.h"

namespace thimble::lower {

class Subgraph {
 public:
  explicit Subgraph(const Builder& outer) : b(outer.subgraph()), outer_(outer) {}

  // A value of the outer graph as one of this. Constants stay constants.
  Value capture(Value outer);
  // The outer values that have become inputs.
  Values captured() const;
  // Ends the graph. After those made with Builder::input it takes these outer values, which include all it captured.
  void finish(const Values& arguments, Values results);

  Builder b;

 private:
  const Builder& outer_;
  std::map<Value, Value> captures_;
};

struct Branch {
  Subgraph& graph;
  Values results;
};

// The results of one branch, which are encoded alike in both. Nothing is assumed of their shapes.
Values branch(Builder& b, Value condition, const Branch& if_true, const Branch& if_false);

// Replaces the values with the body's results as long as the first value, a bool, holds. The body has an input for
// each. Nothing is assumed of the results' shapes.
Values loop(Builder& b, const Values& first, const Branch& body);

// Replaces the values with step(body, index, values), `count` times. They keep their ranks. The index is an int32
// scalar.
Values repeat(Builder& b, Value count, const Values& first, FunctionRef<Values(Subgraph&, Value, const Values&)> step);

// What holds of both.
std::optional<Dims> common_dims(const std::optional<Dims>& first, const std::optional<Dims>& second);

}  // namespace thimble::lower
