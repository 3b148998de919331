#include "backends/opencl/launch.h"

namespace thimble::opencl {

cl_int Value::transfer(const Driver& cl, cl_command_queue queue, bool uploads) const {
  void* data = tensor != nullptr ? tensor->data : own_data;
  const auto size = static_cast<size_t>(bytes);
  if (size == 0) return CL_SUCCESS;
  return uploads ? cl.EnqueueWriteBuffer(queue, *buffer, CL_FALSE, 0, size, data, 0, nullptr, nullptr)
                 : cl.EnqueueReadBuffer(queue, *buffer, CL_FALSE, 0, size, data, 0, nullptr, nullptr);
}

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
