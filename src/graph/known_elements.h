// What can be said of the elements of a small integer tensor, such as a shape, that is not a constant.
#pragma once

#include "graph/graph.h"

namespace thimble {

struct Element {
  std::optional<int64_t> number = {};
  // If not absent, the element is this tensor's dimension `axis`.
  Value tensor = Value::kAbsent;
  int axis = 0;
};

// Nothing if even their number can vary, or if there are many.
using Elements = std::optional<std::vector<Element>>;

// Looks back through a bounded number of nodes, so the values' producers must be set.
Elements known_elements(const Graph& graph, Value value);

// The numbers, if every one is known.
std::optional<Dims> all_known(const Elements& elements);

// Makes the outputs of a node, whose shapes have been inferred, constants if all their elements are known, as in a
// slice of a shape that leaves out its open dimensions.
bool fold_known_elements(Graph& graph, const GraphNode& node);

}  // namespace thimble
