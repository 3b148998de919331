// What a backend gives the runtime, and what it is given.
#pragma once

#include "base/isa.h"
#include "base/thread_pool.h"
#include "ops/op.h"

namespace thimble {

class Planner;

// What steps share while a Session runs.
struct Context {
  Allowance allowance;  // first, since all the Session's memory counts against it
  ThreadPool threads;
  Isa isa = {};
  Buffer scratch{&allowance};
  size_t scratch_per_thread = 0;
  Pool reference_scratch{&allowance};
  Pool strings{&allowance};

  // As much as any step asked for, aligned to os::kAlignment. It keeps nothing from one step to the next.
  std::byte* thread_scratch(int thread) const { return scratch.data() + thread * scratch_per_thread; }
};

// One call that a run makes: a kernel, for one node or several fused.
struct Step {
  const char* kernel = "";
  Status (*run)(const Step& step, Context& context) = nullptr;
  const void* state = nullptr;
  const Node* node = nullptr;  // the last that it covers
  int64_t nanoseconds = 0;     // in all profiled runs of this plan
};

struct Backend {
  const char* name;
  const char* summary;
  // Why it cannot take the node, or null if it can. Only types, attributes and constants are known, and the shape rule
  // has not checked them yet; a backend that takes a node takes it at every shape.
  const char* (*refusal)(const Node& node);
  // Covers each of these nodes, which are in running order and have their shapes, with Planner::add_step.
  Status (*plan)(Planner& planner, std::span<const Node* const> nodes);
};

// Those built in, the default first.
std::span<const Backend* const> builtin_backends();

}  // namespace thimble
