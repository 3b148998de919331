// One run of one kernel, and the buffers that it uses.
#pragma once

#include "backends/opencl/programs.h"
#include "ops/tensor.h"

namespace thimble::opencl {

// A Session's own handle on a Program, since a kernel holds its arguments.
struct Kernel {
  uint64_t key;  // the Program's address
  Kernel* chained;
  const Program* program;
  cl_kernel handle;
  size_t max_group;
};

// A tensor or table on the device.
struct Value {
  // Only starts it, so the queue must be finished before the host's memory is touched.
  cl_int transfer(const Driver& cl, cl_command_queue queue, bool uploads) const;

  uint64_t key = 0;  // the tensor's address
  Value* chained = nullptr;
  Value* next = nullptr;
  const cl_mem* buffer = nullptr;  // may be replaced by a larger one
  const Tensor* tensor = nullptr;
  void* own_data = nullptr;
  uint64_t bytes = 0;
  bool is_halves = false;  // though the tensor is float32
  bool is_uploaded = false;
  bool is_downloaded = false;
  // The launches that it must last through.
  int first_use = 0;
  int last_use = 0;
};

struct GroupSize {
  uint16_t x;
  uint16_t y;
};

struct Launch {
  Status enqueue(const Driver& cl, cl_command_queue queue) const;

  const Kernel* kernel;
  std::span<const Value*> buffers;
  ByteSpan args;  // the last argument
  size_t grid[3];
  GroupSize group;
  bool is_group_fixed;  // otherwise results do not depend on it
  Launch* next;
};

}  // namespace thimble::opencl
