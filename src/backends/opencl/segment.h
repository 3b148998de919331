// A run of adjacent nodes on the device. Its first step uploads what it needs from outside, its steps queue launches,
// and its last one downloads what is needed later. Only those transfers wait, so no host memory is in use in between.
#pragma once

#include "backends/opencl/engine.h"
#include "runtime/session.h"

namespace thimble::opencl {

// What gather.cl reports.
struct Fault {
  int64_t is_set;
  int64_t unused;
  int64_t index;
  int64_t size;
};

struct Segment {
  const Engine* engine;
  const Session* session;
  Value* values;
  Launch* launches;
  int steps;
  Fault fault;
};

struct SegmentStep {
  Segment* segment;
  int number;
  const Launch* const* first;  // the link to it
  int launches;
};

// For a Step whose state is a SegmentStep.
Status run_step(const Step& step, Context& context);

}  // namespace thimble::opencl
