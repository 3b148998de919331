#include "backends/opencl/driver.h"

#include "base/library.h"
#include "base/os.h"

namespace thimble::opencl {
namespace {

#ifdef __LP64__
#define THIMBLE_LIB "lib64"
#else
#define THIMBLE_LIB "lib"
#endif

constexpr const char* kPlaces[] = {
#if defined(_WIN32)
    "OpenCL.dll",
#elif defined(__APPLE__)
    "/System/Library/Frameworks/OpenCL.framework/OpenCL",
#elif defined(__ANDROID__)
    "libOpenCL.so",
    "libOpenCL-pixel.so",
    "libGLES_mali.so",
    "libPVROCL.so",
    ("/vendor/" THIMBLE_LIB "/libOpenCL.so"),
    ("/system/vendor/" THIMBLE_LIB "/libOpenCL.so"),
    ("/system/" THIMBLE_LIB "/libOpenCL.so"),
    ("/vendor/" THIMBLE_LIB "/egl/libGLES_mali.so"),
    ("/system/vendor/" THIMBLE_LIB "/egl/libGLES_mali.so"),
    ("/vendor/" THIMBLE_LIB "/libPVROCL.so"),
#else
    "libOpenCL.so.1",
    "libOpenCL.so",
    "libmali.so",
#endif
};

Status load(const char* place, Driver& driver) {
  os::Library* library = nullptr;
  THIMBLE_TRY(os::open_library(place, library));
  // Pixel phones hand their functions out through these two.
  const auto enable = reinterpret_cast<void (*)()>(os::find_symbol(library, "enableOpenCL"));
  const auto hand_out = reinterpret_cast<void* (*)(const char*)>(os::find_symbol(library, "loadOpenCLPointer"));
  if (enable != nullptr) enable();
  const char* missing = nullptr;
  const auto find = [&](const char* name) {
    void* function = hand_out != nullptr ? hand_out(name) : os::find_symbol(library, name);
    if (function == nullptr) missing = name;
    return function;
  };
#define THIMBLE_OPENCL_FIND(name) driver.name = reinterpret_cast<decltype(driver.name)>(find("cl" #name));
  THIMBLE_OPENCL_FUNCTIONS(THIMBLE_OPENCL_FIND)
  return missing == nullptr ? Status() : unsupported("{} lacks {}", place, missing);
}

}  // namespace

Status find_driver(Driver& driver, FunctionRef<bool()> suits) {
  const char* const named = os::environment("THIMBLE_OPENCL_LIBRARY");
  Status first_failure;
  const char* loaded = nullptr;
  for (const char* place :
       named != nullptr && *named != 0 ? std::span(&named, 1) : std::span<const char* const>(kPlaces)) {
    Status status = load(place, driver);
    if (status.ok() && suits()) return {};
    if (status.ok() && loaded == nullptr) loaded = place;
    if (first_failure.ok()) first_failure = std::move(status);
  }
  if (loaded != nullptr) return unsupported("{} offers no OpenCL 1.2 device", loaded);
  return unsupported("there is no OpenCL driver ({})", first_failure.message());
}

Status outcome(cl_int code, const char* action) {
  if (code == CL_SUCCESS) return {};
  const bool lacks_memory =
      code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_RESOURCES || code == CL_OUT_OF_HOST_MEMORY;
  return Status::make(lacks_memory ? THIMBLE_OUT_OF_MEMORY : THIMBLE_UNSUPPORTED, "OpenCL could not {}: error {}{}",
                      {action, code, lacks_memory ? ", for want of memory or other resources" : ""});
}

}  // namespace thimble::opencl
