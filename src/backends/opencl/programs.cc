#include "backends/opencl/programs.h"

#include "opencl_texts.h"

namespace thimble::opencl {
namespace {

constexpr const char* kOptions = "-cl-std=CL1.2 -cl-denorms-are-zero -w";

// Null if the driver does not take it.
cl_program load_binary(const Device& device, ByteSpan binary) {
  const size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  cl_program handle = device.cl.CreateProgramWithBinary(device.context, 1, &device.id, &size, &bytes, nullptr, nullptr);
  if (handle == nullptr || device.cl.BuildProgram(handle, 1, &device.id, kOptions, nullptr, nullptr) == CL_SUCCESS) {
    return handle;
  }
  device.cl.ReleaseProgram(handle);
  return nullptr;
}

Status compile(const Device& device, const char* source, cl_program& handle) {
  const Driver& cl = device.cl;
  cl_int code = CL_SUCCESS;
  handle = cl.CreateProgramWithSource(device.context, 1, &source, nullptr, &code);
  THIMBLE_TRY(outcome(code, "take the source"));
  code = cl.BuildProgram(handle, 1, &device.id, kOptions, nullptr, nullptr);
  if (code == CL_SUCCESS) return {};
  size_t size = 0;
  cl.GetProgramBuildInfo(handle, device.id, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
  Array<char> log;
  const bool has_log = log.create(size + 1).ok();
  if (has_log) cl.GetProgramBuildInfo(handle, device.id, CL_PROGRAM_BUILD_LOG, size, log.begin(), nullptr);
  cl.ReleaseProgram(handle);
  return unsupported("the OpenCL driver cannot compile it (error {}): {}", code, has_log ? log.begin() : "");
}

// Empty if the driver gives none.
ByteSpan get_binary(const Driver& cl, cl_program handle, Buffer& storage) {
  size_t size = 0;
  if (cl.GetProgramInfo(handle, CL_PROGRAM_BINARY_SIZES, sizeof(size), &size, nullptr) != CL_SUCCESS) return {};
  if (!storage.reserve(size).ok()) return {};
  std::byte* bytes = storage.data();
  if (cl.GetProgramInfo(handle, CL_PROGRAM_BINARIES, sizeof(bytes), &bytes, nullptr) != CL_SUCCESS) return {};
  return {bytes, size};
}

Status build(const Device& device, DiskCache& cache, Counters& counters, Program& program) {
  const char* name = program.source->kernel;
  Text key;
  key.format("{}\n{}\n", {device.identity, kOptions});
  const size_t source_start = key.size();
  key.format("{}{}{}", {program.defines, text::args, text::common});
  for (const char* part : program.source->parts) key.append(part != nullptr ? part : "");
  program.key = hash(std::as_bytes(std::span(key.c_str(), key.size())));

  Buffer storage;
  if (const ByteSpan cached = cache.read(name, key, storage); !cached.empty()) {
    program.handle = load_binary(device, cached);
  }
  if (program.handle != nullptr) {
    ++counters.loaded;
    return {};
  }
  THIMBLE_TRY(compile(device, key.c_str() + source_start, program.handle).within("kernel {}", name));
  ++counters.compiled;
  const ByteSpan binary = cache.is_on() ? get_binary(device.cl, program.handle, storage) : ByteSpan();
  if (!binary.empty()) cache.write(name, key, binary);
  return {};
}

}  // namespace

Status find_program(Device& device, const Source& source, const Text& defines, DiskCache& cache, Counters& counters,
                    const Program*& program) {
  const ProcessLock lock;
  for (program = device.programs; program != nullptr; program = program->next) {
    if (program->source == &source && std::string_view(program->defines.c_str()) == defines.c_str()) return {};
  }
  Owned<Program> made;
  THIMBLE_TRY(make_owned(made));
  made->source = &source;
  made->defines.append(defines.c_str());
  made->next = device.programs;
  THIMBLE_TRY(build(device, cache, counters, *made));
  program = device.programs = made.release();
  return {};
}

}  // namespace thimble::opencl
