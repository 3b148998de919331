// Runs Layers, sharing their rows or channels between threads.
//
// Layers that feed each other may become one step, a chain. It goes down the image a band at a time, and passes rows
// from layer to layer through small rings, so a wide tensor between two narrow ones never leaves the cache.
#pragma once

#include "backends/cpu/support.h"

namespace thimble::cpu {

// The nodes that one Layer does the work of. The first reads the layer's input.
struct Fused {
  void add(const Node& node) { nodes[count++] = &node; }
  std::span<const Node* const> all() const { return {nodes, count}; }

  const Node* nodes[4] = {};
  size_t count = 0;
};

// Sets the layer's tensors, and the sizes of their rows from its `x` and channels.
void connect(Layer& layer, const Tensor& input, const Tensor& output);

// Covers the nodes with a step for the layer, and `then` after it if given. They join the chain that makes their input
// where that should be faster. Both must be in Planner::memory.
Status add_layer(Planner& planner, const Fused& fused, const Layer& layer, const Layer* then = nullptr);

// Work on each element, done in place on a band that a layer has just written.
struct Finish {
  const char* kernel = "";
  void (*apply)(const Finish& finish, const Layer& layer, const Band& band) = nullptr;
};

// Whether elementwise nodes that each read one tensor once can be the Finish of the layer that makes it; and makes them
// so.
bool can_finish(const Planner& planner, const Fused& fused);
Status add_finish(Planner& planner, const Fused& fused, const Finish& finish);

}  // namespace thimble::cpu
