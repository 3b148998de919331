#include "backends/opencl/segment.h"

namespace thimble::opencl {
namespace {

// Drivers may hold launches back until they are flushed. This lets the device work while the rest are queued.
constexpr int kStepsPerFlush = 8;

Status transfer(const Segment& segment, bool uploads) {
  const Driver& cl = segment.engine->device().cl;
  cl_command_queue queue = segment.engine->queue();
  cl_int code = CL_SUCCESS;
  for (const Value* value = segment.values; value != nullptr && code == CL_SUCCESS; value = value->next) {
    if (uploads ? value->is_uploaded : value->is_downloaded) code = value->transfer(cl, queue, uploads);
  }
  const cl_int finished = cl.Finish(queue);
  return outcome(code != CL_SUCCESS ? code : finished, uploads ? "upload inputs" : "finish and download results");
}

}  // namespace

Status run_step(const Step& step, Context& /*context*/) {
  const auto& state = *static_cast<const SegmentStep*>(step.state);
  Segment& segment = *state.segment;
  const Driver& cl = segment.engine->device().cl;
  cl_command_queue queue = segment.engine->queue();
  if (state.number == 0) {
    segment.fault = {};
    THIMBLE_TRY(transfer(segment, true));
  }
  const Launch* launch = *state.first;
  for (int left = state.launches; left > 0; --left, launch = launch->next) THIMBLE_TRY(launch->enqueue(cl, queue));

  if (state.number + 1 == segment.steps) {
    THIMBLE_TRY(transfer(segment, false));
    THIMBLE_REQUIRE(segment.fault.is_set == 0, "in a gather up to here, index {} is out of range for size {}",
                    segment.fault.index, segment.fault.size);
    return {};
  }
  if (segment.session->is_profiling()) return outcome(cl.Finish(queue), "run a kernel");
  return state.number % kStepsPerFlush == 0 ? outcome(cl.Flush(queue), "start kernels") : Status();
}

}  // namespace thimble::opencl
