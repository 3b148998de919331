// Kernels' programs: built once in a process, and kept on disk for the next.
#pragma once

#include "backends/opencl/device.h"
#include "backends/opencl/disk_cache.h"

namespace thimble::opencl {

// A program has one kernel. Shapes are its arguments, so that a few programs serve every model.
struct Source {
  const char* kernel;
  const char* parts[3];  // after args.h and common.cl
};

struct Program {
  const Source* source = nullptr;
  Text defines;
  uint64_t key = 0;  // a hash of all its text
  cl_program handle = nullptr;
  Program* next = nullptr;
};

// What a Session has had to do, which is logged when it closes.
struct Counters {
  int compiled = 0;
  int loaded = 0;
  int tuned = 0;
  int packed = 0;
  uint64_t weight_bytes = 0;
};

Status find_program(Device& device, const Source& source, const Text& defines, DiskCache& cache, Counters& counters,
                    const Program*& program);

}  // namespace thimble::opencl
