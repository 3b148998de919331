// Working with shapes that are known only in part. Each function gives nothing if it lacks a rank that it needs.
#pragma once

#include "graph/known_elements.h"

namespace thimble::partial {

// Nothing if the rank is unknown.
using Partial = std::optional<Dims>;

inline int64_t bounded(int64_t dim) { return dim >= 0 && dim <= kMaxElements ? dim : kUnknownDim; }

// A negative axis counts from the end.
std::optional<size_t> find_axis(int64_t axis, const Partial& dims);
Partial with_dim(Partial dims, int64_t axis, int64_t size);
// Unknown dimensions, as many as these have plus the change.
Partial rank_only(const Partial& dims, int64_t change = 0);
// Python's dims[first:last].
Partial part(const Partial& dims, int64_t first, int64_t last = kMaxRank);
Partial join(std::initializer_list<Partial> parts);
Partial broadcast(Partial a, Partial b);

// What is known of one node's inputs.
class Facts {
 public:
  Facts(const Graph& graph, const GraphNode& node) : graph_(graph), node_(node) {}

  template <class Attrs>
  Attrs attrs() const {
    return node_.attrs<Attrs>();
  }
  const GraphNode& node() const { return node_; }
  const Graph& graph() const { return graph_; }
  bool has(size_t input) const { return node_.optional_input(input) != Value::kAbsent; }

  Partial dims(size_t input) const {
    Partial dims = graph_[node_.inputs[input]].dims;
    if (!dims || dims->size() > kMaxRank) return std::nullopt;
    std::transform(dims->begin(), dims->end(), dims->begin(), bounded);
    return dims;
  }
  // For an input that must have this rank.
  Dims dims(size_t input, size_t rank) const {
    const Partial known = dims(input);
    return known && known->size() == rank ? *known : Dims(rank, kUnknownDim);
  }

  Elements elements(size_t input) const { return known_elements(graph_, node_.inputs[input]); }
  std::optional<Dims> numbers(size_t input) const { return all_known(elements(input)); }
  // One element, as a dimension.
  int64_t size(size_t input, size_t index = 0) const {
    const Elements all = elements(input);
    return all && index < all->size() ? bounded((*all)[index].number.value_or(kUnknownDim)) : kUnknownDim;
  }
  // All the elements, as dimensions.
  Partial sizes(size_t input) const {
    const Elements all = elements(input);
    if (!all) return std::nullopt;
    Dims dims;
    for (const Element& element : *all) dims.push_back(bounded(element.number.value_or(kUnknownDim)));
    return dims;
  }

 private:
  const Graph& graph_;
  const GraphNode& node_;
};

}  // namespace thimble::partial
