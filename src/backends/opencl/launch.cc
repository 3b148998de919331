#include "backends/opencl/launch.h"

namespace thimble::opencl {

Status Launch::enqueue(const Driver& cl, cl_command_queue queue) const {
  cl_uint index = 0;
  for (const Value* value : buffers) {
    THIMBLE_TRY(outcome(cl.SetKernelArg(kernel->handle, index++, sizeof(cl_mem), value->buffer), "pass a buffer"));
  }
  THIMBLE_TRY(outcome(cl.SetKernelArg(kernel->handle, index, args.size(), args.data()), "pass arguments"));
  const size_t local[] = {group.x, group.y, 1};
  const size_t global[] = {round_up(grid[0], local[0]), round_up(grid[1], local[1]), grid[2]};
  return outcome(cl.EnqueueNDRangeKernel(queue, kernel->handle, 3, nullptr, global, local, 0, nullptr, nullptr),
                 "start a kernel");
}

}  // namespace thimble::opencl
