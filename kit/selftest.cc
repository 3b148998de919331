// Runs each model on its recorded inputs, at every instruction set that this CPU has, and compares the outputs with the
// reference backend's. src/tailor/recording.h describes the recording.
#include <stdio.h>

#ifdef _WIN32
#define NOMINMAX
#include <windows.h>
#endif

#include <cmath>
#include <cstring>

#include "base/isa.h"
#include "base/memory.h"
#include "package/embedded.h"

namespace thimble {
namespace {

// Of the largest finite magnitude in an output. Kernels sum in their own order, and 16-bit floats round at each node.
constexpr double kFloatTolerance = 1e-3;
constexpr double kHalfTolerance = 2e-2;

using ModelHandle = std::unique_ptr<thimble_model, decltype([](thimble_model* own) { thimble_model_free(own); })>;
using SessionHandle =
    std::unique_ptr<thimble_session, decltype([](thimble_session* own) { thimble_session_free(own); })>;

void say(const char* pattern, std::initializer_list<TextArg> args) {
  Text line;
  line.format(pattern, args);
  puts(line.c_str());
}

// The library's statuses are its own to free.
Status adopt(thimble_status* status) {
  if (status == nullptr) return {};
  Status copy = Status::make(thimble_status_code(status), "{}", {thimble_status_message(status)});
  thimble_status_free(status);
  return copy;
}

Status open_model(const Text& path, const char* name, ModelHandle& model) {
  size_t bytes = 0;
  const void* embedded = thimble_embedded_model(name, &bytes);
  thimble_model* opened = nullptr;
  THIMBLE_TRY(adopt(embedded != nullptr ? thimble_model_open_memory(embedded, bytes, nullptr, &opened)
                                        : thimble_model_open(path.c_str(), nullptr, &opened)));
  model.reset(opened);
  return {};
}

struct Way {
  const char* backends = nullptr;
  const char* isa = nullptr;
  int threads = 1;
};

Status start_session(const ModelHandle& model, const Way& way, SessionHandle& session) {
  thimble_session_options options = {};
  options.struct_size = sizeof(options);
  options.backends = way.backends;
  options.threads = way.threads;
  options.max_isa = way.isa;
  options.cache_dir = "";  // none, so that a run leaves nothing behind
  thimble_session* created = nullptr;
  THIMBLE_TRY(adopt(thimble_session_create(model.get(), &options, &created)));
  session.reset(created);
  return {};
}

// Of a float or quantized tensor; a complex number counts as two.
double value_at(const thimble_tensor& tensor, size_t index) {
  const auto as = [&]<class T>(T) { return static_cast<const T*>(tensor.data)[index]; };
  switch (tensor.type) {
    case THIMBLE_FLOAT16:
      return from_float16(as(uint16_t{}));
    case THIMBLE_BFLOAT16:
      return from_bfloat16(as(uint16_t{}));
    case THIMBLE_FLOAT64:
      return as(double{});
    case THIMBLE_INT8:
      return as(int8_t{});
    case THIMBLE_UINT8:
      return as(uint8_t{});
    case THIMBLE_INT16:
      return as(int16_t{});
    default:
      return as(float{});
  }
}

Status compare_values(const thimble_tensor& actual, const thimble_tensor& expected, bool is_quantized) {
  const size_t size = actual.type == THIMBLE_COMPLEX64 ? sizeof(float) : thimble_type_size(actual.type);
  const size_t count = actual.bytes / size;
  double largest = 0;
  for (size_t index = 0; index < count; ++index) {
    const double value = value_at(expected, index);
    if (std::isfinite(value)) largest = std::max(largest, std::fabs(value));
  }
  // One step, as C libraries round functions such as exp differently.
  const double tolerance = is_quantized ? 1 : largest * (size == 2 ? kHalfTolerance : kFloatTolerance);
  for (size_t index = 0; index < count; ++index) {
    const double a = value_at(actual, index);
    const double b = value_at(expected, index);
    THIMBLE_REQUIRE(a == b || std::fabs(a - b) <= tolerance || (std::isnan(a) && std::isnan(b)),
                    "element {} differs from the reference", index);
  }
  return {};
}

std::string_view string_at(const thimble_tensor& tensor, size_t index) {
  const String& string = static_cast<const String*>(tensor.data)[index];
  return {string.data, string.size};
}

Status compare(const thimble_tensor& actual, const thimble_tensor& expected, bool is_quantized) {
  const auto type = static_cast<DType>(actual.type);
  const Shape shape(std::span(actual.dims, static_cast<size_t>(actual.rank)));
  const Shape expected_shape(std::span(expected.dims, static_cast<size_t>(expected.rank)));
  THIMBLE_REQUIRE(actual.type == expected.type && shape == expected_shape, "it is {} {}, not {} {}", type, shape,
                  static_cast<DType>(expected.type), expected_shape);
  if (is_float(type) || type == DType::kComplex64 || (is_quantized && (is_8bit(type) || type == DType::kInt16))) {
    return compare_values(actual, expected, is_quantized);
  }
  for (size_t index = 0; type == DType::kString && index < actual.bytes / sizeof(String); ++index) {
    THIMBLE_REQUIRE(string_at(actual, index) == string_at(expected, index), "string {} differs", index);
  }
  THIMBLE_REQUIRE(type == DType::kString || actual.bytes == 0 || memcmp(actual.data, expected.data, actual.bytes) == 0,
                  "it differs from the reference");
  return {};
}

Status replay(const ModelHandle& model, std::span<const thimble_tensor> tensors, const Way& way) {
  SessionHandle session;
  THIMBLE_TRY(start_session(model, way, session));
  if (tensors.empty()) return {};
  const size_t inputs = thimble_model_input_count(model.get());
  THIMBLE_REQUIRE(tensors.size() == inputs + thimble_model_output_count(model.get()), "another model was recorded");
  for (size_t index = 0; index < inputs; ++index) {
    THIMBLE_TRY(adopt(thimble_session_set_input(session.get(), index, &tensors[index])));
  }
  THIMBLE_TRY(adopt(thimble_session_run(session.get())));
  for (size_t index = 0; inputs + index < tensors.size(); ++index) {
    thimble_tensor_info info = {};
    info.struct_size = sizeof(info);
    thimble_tensor output = {};
    THIMBLE_TRY(adopt(thimble_model_output_info(model.get(), index, &info)));
    THIMBLE_TRY(adopt(thimble_session_output(session.get(), index, &output)));
    THIMBLE_TRY(compare(output, tensors[inputs + index], info.scale != 0).within("output \"{}\"", info.name));
  }
  return {};
}

Status test_model(const Text& folder, const Text& name, std::span<const thimble_tensor> tensors, bool has_opencl) {
  Text path;
  path.format("{}models/{}.thimble", {folder, name});
  ModelHandle model;
  THIMBLE_TRY(open_model(path, name.c_str(), model));
  Isa best = {};
  THIMBLE_TRY(choose_isa(nullptr, best));
  Text passed;
  for (uint8_t level = 0; level <= static_cast<uint8_t>(best); ++level) {
    if (!has_isa(static_cast<Isa>(level))) continue;
    const char* isa = isa_name(static_cast<Isa>(level));
    THIMBLE_TRY(replay(model, tensors, {.isa = isa}).within("{}", isa));
    passed.format(level == 0 ? "{}" : ", {}", {isa});
  }
  THIMBLE_TRY(replay(model, tensors, {.threads = 2}).within("2 threads"));
  if (has_opencl) {
    THIMBLE_TRY(replay(model, tensors, {.backends = "opencl,cpu"}).within("opencl"));
    passed.append(", opencl");
  }
  say(tensors.empty() ? "{}: opened but not run, as no inputs were recorded" : "{}: passed ({})", {name, passed});
  return {};
}

// The recording has no nodes to refuse, so this fails only if the library lacks the backend, or the machine a device.
bool can_use_opencl(const ModelHandle& recording) {
  SessionHandle session;
  const Status status = start_session(recording, {.backends = "opencl"}, session);
  if (status.code() == THIMBLE_UNSUPPORTED) say("not tested: {}", {status.message()});
  return status.ok();
}

Status test_models(const Text& folder) {
  Text path;
  path.format("{}selftest.recording", {folder});
  ModelHandle recording;
  SessionHandle session;
  THIMBLE_TRY(open_model(path, nullptr, recording));
  THIMBLE_TRY(start_session(recording, {}, session));
  THIMBLE_TRY(adopt(thimble_session_run(session.get())));
  Array<thimble_tensor> tensors;
  THIMBLE_TRY(tensors.create(thimble_model_output_count(recording.get())));
  for (size_t index = 0; index < tensors.size(); ++index) {
    THIMBLE_TRY(adopt(thimble_session_output(session.get(), index, &tensors[index])));
  }

  THIMBLE_REQUIRE(tensors.size() >= 2 && tensors[0].type == THIMBLE_STRING && tensors[1].type == THIMBLE_INT32 &&
                      tensors[0].bytes / sizeof(String) == tensors[1].bytes / sizeof(int32_t),
                  "{} is not a recording", path);
  const bool has_opencl = can_use_opencl(recording);
  std::span<const thimble_tensor> rest = tensors.span().subspan(2);
  for (size_t index = 0; index < tensors[1].bytes / sizeof(int32_t); ++index) {
    const uint32_t count = static_cast<const uint32_t*>(tensors[1].data)[index];
    Text name;
    name.append(string_at(tensors[0], index));
    if (count == UINT32_MAX) {
      say("{}: not run, as the kernels of its custom operators are in your app", {name});
      continue;
    }
    THIMBLE_REQUIRE(count <= rest.size(), "{} is damaged", path);
    THIMBLE_TRY(test_model(folder, name, rest.first(count), has_opencl).within("{}", name));
    rest = rest.subspan(count);
  }
  return {};
}

// The output folder, from the path of this program, which is in TARGET/bin.
void find_folder(std::string_view program, Text& folder) {
#ifdef _WIN32
  constexpr int kMaxPath = 32768;
  static wchar_t wide[kMaxPath];
  static char utf8[3 * kMaxPath];
  GetModuleFileNameW(nullptr, wide, kMaxPath);
  WideCharToMultiByte(CP_UTF8, 0, wide, -1, utf8, sizeof(utf8), nullptr, nullptr);
  std::replace(std::begin(utf8), std::end(utf8), '\\', '/');
  program = utf8;
#endif
  folder.append({program.data(), program.rfind('/') + 1});
  folder.append("../../");
}

}  // namespace
}  // namespace thimble

int main(int count, char** arguments) {
  thimble::Text folder;
  thimble::find_folder(count > 0 ? arguments[0] : "", folder);
  const thimble::Status status = thimble::test_models(folder);
  thimble::say(status.ok() ? "self-test passed" : "self-test failed: {}", {status.message()});
  return status.ok() ? 0 : 1;
}
