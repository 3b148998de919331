// Finds the arithmetic that leads from one tensor to a node, so that a pass can tell what function it spells.
#pragma once

#include "optimize/rewriter.h"

namespace thimble {

// Float32 nodes that read only `x`, constants and each other.
struct Formula {
  Value x;
  std::vector<GraphNode> nodes;  // in running order
};

// Those that end in `last`, shortest first, made of at most `limit` nodes that `admits`.
std::vector<Formula> find_formulas(const Rewriter& rewriter, const GraphNode& last, size_t limit,
                                   bool (*admits)(const GraphNode& node));

}  // namespace thimble
