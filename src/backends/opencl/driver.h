// An OpenCL driver's functions, found at run time.
#pragma once

// With these, OpenCL's headers declare vector types from MinGW's <intrin.h>, which clang cannot compile.
#pragma push_macro("__SSE__")
#pragma push_macro("__SSE2__")
#undef __SSE__
#undef __SSE2__
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#pragma pop_macro("__SSE2__")
#pragma pop_macro("__SSE__")

#include "base/function_ref.h"
#include "base/status.h"

// clang-format off
#define THIMBLE_OPENCL_FUNCTIONS(F)                                                                                  \
  F(BuildProgram) F(CreateBuffer) F(CreateCommandQueue) F(CreateContext) F(CreateKernel) F(CreateProgramWithBinary)  \
  F(CreateProgramWithSource) F(EnqueueNDRangeKernel) F(EnqueueReadBuffer) F(EnqueueWriteBuffer) F(Finish) F(Flush)   \
  F(GetDeviceIDs) F(GetDeviceInfo) F(GetKernelWorkGroupInfo) F(GetPlatformIDs) F(GetProgramBuildInfo)                \
  F(GetProgramInfo) F(ReleaseCommandQueue) F(ReleaseKernel) F(ReleaseMemObject) F(ReleaseProgram) F(SetKernelArg)
// clang-format on

namespace thimble::opencl {

struct Driver {
#define THIMBLE_OPENCL_MEMBER(name) decltype(&cl##name) name = nullptr;
  THIMBLE_OPENCL_FUNCTIONS(THIMBLE_OPENCL_MEMBER)
#undef THIMBLE_OPENCL_MEMBER
};

// Loads each driver that there is in turn, until `suits` takes one; failing that, says what was wrong. Drivers are
// never unloaded, since many leave threads running.
Status find_driver(Driver& driver, FunctionRef<bool()> suits);

// The result of an OpenCL call. `action` completes "OpenCL could not ...".
Status outcome(cl_int code, const char* action);

}  // namespace thimble::opencl
