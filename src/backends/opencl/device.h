// The one OpenCL device that a process uses. It is opened by the first Session that wants it, and stays open.
#pragma once

#include "backends/opencl/driver.h"
#include "base/memory.h"

namespace thimble::opencl {

// How much of an output a work item takes.
struct Tiles {
  bool suit_cpu;
  int lanes;  // of most kernels' vectors
  int conv_lanes;
  int conv_pixels;
  int team;  // the work items that share a long line of a reduction
};

// Kernels may read this far past a tensor's end.
inline constexpr size_t kSpareBytes = 64;

struct Program;
class Constants;

struct Device {
  // THIMBLE_UNSUPPORTED if there is none.
  static Status open(Device*& device);
  // A line for each that could be used.
  static Status describe_all(Text& lines);

  Status make_buffer(uint64_t bytes, cl_mem& buffer) const;

  Driver cl;
  cl_device_id id = nullptr;
  cl_context context = nullptr;
  Text identity;  // its name and the driver's version
  Tiles tiles = {};
  uint64_t max_buffer = 0;
  size_t max_group[2] = {};  // along each axis
  // What Sessions share, under the ProcessLock.
  Program* programs = nullptr;
  Constants* constants = nullptr;
};

class ProcessLock {
 public:
  ProcessLock();
  ProcessLock(const ProcessLock&) = delete;
  ProcessLock& operator=(const ProcessLock&) = delete;
  ~ProcessLock();
};

}  // namespace thimble::opencl
