// What a backend gives the runtime, and what it is given.
#pragma once

#include "base/isa.h"
#include "base/thread_pool.h"
#include "ops/op.h"

namespace thimble {

class Model;
class Planner;

// What steps share while a Session runs.
struct Context {
  Allowance allowance;  // first, since all the Session's memory counts against it
  ThreadPool threads;
  Isa isa = {};
  bool fp16 = false;  // whether the user lets backends compute in 16-bit floats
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

struct Backend;

// What a backend is opened with, for one Session. The options' strings last only for the call.
struct Opening {
  const Backend& backend;
  const Model& model;
  const thimble_session_options& options;
};

struct Backend {
  const char* name;
  const char* alias;  // Arm NN's name for it, or ""
  const char* summary;
  // Why it cannot take the node, or null if it can. Only types, attributes and constants are known, and the shape rule
  // has not checked them yet; a backend that takes a node takes it at every shape. The text lasts until the next call.
  const char* (*refusal)(const Node& node, void* state);
  // Covers each of these nodes, which are in running order and have their shapes, with Planner::add_step.
  // Planner::backend_state has the state.
  Status (*plan)(Planner& planner, std::span<const Node* const> nodes);
  // Makes one Session's state. THIMBLE_UNSUPPORTED says that there is no device, so that the Session goes on to the
  // next backend in its list; any other failure is the Session's.
  Status (*open)(const Opening& opening, void*& state) = nullptr;
  // Follows each open that succeeded, once all plans are released.
  void (*close)(void* state) = nullptr;
  // For `thimble backends`: appends a line for each device, or fails with why there is none.
  Status (*describe_devices)(const Backend& self, Text& lines) = nullptr;
};

// A backend as one Session has it.
struct OpenBackend {
  const Backend* backend = nullptr;
  void* state = nullptr;
};

// Those built in, the default first.
std::span<const Backend* const> builtin_backends();

}  // namespace thimble
