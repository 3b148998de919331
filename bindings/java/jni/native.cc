// The methods of dev.thimble.Native: the C ABI, with pointers as longs. Native.java describes them.
#include <initializer_list>

#include "base/shape.h"
#include "thimble/thimble.h"
#include "vm.h"

#ifdef THIMBLE_TAILORED
#include "package/embedded.h"
#endif

#define THIMBLE_NATIVE(Result, name, ...)                                        \
  extern "C" THIMBLE_API Result THIMBLE_JNI_CALL Java_dev_thimble_Native_##name( \
      [[maybe_unused]] Env* env, Object /*owner*/ __VA_OPT__(, ) __VA_ARGS__)

namespace thimble::jni {
namespace {

template <class T>
T* to_pointer(int64_t address) {
  return reinterpret_cast<T*>(static_cast<uintptr_t>(address));
}

int64_t to_long(const void* pointer) { return static_cast<int64_t>(reinterpret_cast<uintptr_t>(pointer)); }

Object view_text(Env* env, const char* text) {
  return env->new_buffer(text, static_cast<int64_t>(__builtin_strlen(text)));
}

// Gives Java the fields, and then any dimensions, of a call that succeeded.
int64_t answer(Env* env, thimble_status* status, Object results, std::initializer_list<int64_t> fields,
               int32_t rank = 0, const int64_t* dims = nullptr) {
  if (status != nullptr) return to_long(status);
  const auto count = static_cast<int32_t>(fields.size());
  env->write_longs(results, 0, count, fields.begin());
  if (rank > 0) env->write_longs(results, count, rank, dims);
  return 0;
}

void log_to_java(void* vm, thimble_log_level level, const char* message) {
  // The other levels speak at each new plan, where Java would be slow and in the kernels' floating-point mode.
  if (level != THIMBLE_LOG_WARNING) return;
  Env* env = static_cast<Vm*>(vm)->env();
  if (env == nullptr) return;
  if (Object owner = env->find_class("dev/thimble/Native")) {
    const int64_t text = to_long(message);
    if (void* method = env->find_static_method(owner, "warn", "(J)V")) env->call_static(owner, method, &text);
    env->delete_local(owner);
  }
  // A log handler's failure is not the call's.
  env->clear_exception();
}

}  // namespace

THIMBLE_NATIVE(Object, version) { return view_text(env, thimble_version()); }

THIMBLE_NATIVE(int32_t, pointerBytes) { return sizeof(void*); }

THIMBLE_NATIVE(int64_t, address, Object buffer) { return to_long(env->address<void>(buffer)); }

THIMBLE_NATIVE(Object, view, int64_t address, int32_t bytes) {
  return env->new_buffer(to_pointer<void>(address), bytes);
}

THIMBLE_NATIVE(Object, viewText, int64_t address) { return view_text(env, to_pointer<char>(address)); }

THIMBLE_NATIVE(int32_t, statusCode, int64_t status) { return thimble_status_code(to_pointer<thimble_status>(status)); }

THIMBLE_NATIVE(Object, statusMessage, int64_t status) {
  return view_text(env, thimble_status_message(to_pointer<thimble_status>(status)));
}

THIMBLE_NATIVE(void, freeStatus, int64_t status) { thimble_status_free(to_pointer<thimble_status>(status)); }

THIMBLE_NATIVE(Object, embeddedModel, [[maybe_unused]] Object name) {
#ifdef THIMBLE_TAILORED
  size_t bytes = 0;
  const void* data = thimble_embedded_model(env->address<char>(name), &bytes);
  if (data != nullptr) return env->new_buffer(data, static_cast<int64_t>(bytes));
#endif
  return nullptr;
}

THIMBLE_NATIVE(int64_t, openModel, Object path, Object data, int32_t bytes, Object signature, Object inputs,
               int32_t input_count, Object outputs, int32_t output_count, Object results) {
  thimble_model_options options = {};
  options.struct_size = sizeof(options);
  options.signature = env->address<char>(signature);
  options.inputs = env->address<const char*>(inputs);
  options.input_count = input_count;
  options.outputs = env->address<const char*>(outputs);
  options.output_count = output_count;
  options.log = log_to_java;
  options.log_user = env->vm();
  thimble_model* model = nullptr;
  thimble_status* status = path != nullptr
                               ? thimble_model_open(env->address<char>(path), &options, &model)
                               : thimble_model_open_memory(env->address<void>(data), bytes, &options, &model);
  return answer(env, status, results,
                {to_long(model), static_cast<int64_t>(thimble_model_input_count(model)),
                 static_cast<int64_t>(thimble_model_output_count(model))});
}

THIMBLE_NATIVE(void, freeModel, int64_t model) { thimble_model_free(to_pointer<thimble_model>(model)); }

THIMBLE_NATIVE(int64_t, describe, int64_t model, uint8_t is_input, int32_t index, Object results) {
  thimble_tensor_info info = {};
  info.struct_size = sizeof(info);
  const auto describe = is_input != 0 ? thimble_model_input_info : thimble_model_output_info;
  thimble_status* status = describe(to_pointer<thimble_model>(model), index, &info);
  return answer(env, status, results,
                {to_long(info.name), info.type, __builtin_bit_cast(int32_t, info.scale), info.zero_point,
                 to_long(info.aliases), static_cast<int64_t>(info.alias_count), info.rank},
                info.rank, info.dims);
}

THIMBLE_NATIVE(Object, viewName, int64_t names, int32_t index) {
  return view_text(env, to_pointer<const char*>(names)[index]);
}

THIMBLE_NATIVE(int64_t, find, int64_t model, uint8_t is_input, Object name, Object results) {
  size_t index = 0;
  const auto find = is_input != 0 ? thimble_model_find_input : thimble_model_find_output;
  thimble_status* status = find(to_pointer<thimble_model>(model), env->address<char>(name), &index);
  return answer(env, status, results, {static_cast<int64_t>(index)});
}

THIMBLE_NATIVE(int64_t, createSession, int64_t model, Object backends, int32_t threads, Object max_isa,
               Object backend_path, Object cache_dir, uint8_t fp16, int32_t tuning, int64_t memory_limit,
               Object results) {
  thimble_session_options options = {};
  options.struct_size = sizeof(options);
  options.backends = env->address<char>(backends);
  options.threads = threads;
  options.max_isa = env->address<char>(max_isa);
  options.backend_path = env->address<char>(backend_path);
  options.cache_dir = env->address<char>(cache_dir);
  options.fp16 = fp16;
  options.tuning = tuning;
  options.memory_limit = memory_limit;
  thimble_session* session = nullptr;
  thimble_status* status = thimble_session_create(to_pointer<thimble_model>(model), &options, &session);
  return answer(env, status, results, {to_long(session)});
}

THIMBLE_NATIVE(void, freeSession, int64_t session) { thimble_session_free(to_pointer<thimble_session>(session)); }

THIMBLE_NATIVE(int64_t, setInput, int64_t session, int32_t index, int32_t type, Object shape, int32_t rank,
               int64_t data, int32_t bytes) {
  int64_t dims[kMaxRank] = {};
  // The C ABI refuses a higher rank before it reads them.
  if (rank <= kMaxRank) env->read_longs(shape, rank, dims);
  const thimble_tensor tensor = {static_cast<thimble_type>(type), rank, dims, to_pointer<void>(data),
                                 static_cast<size_t>(bytes)};
  return to_long(thimble_session_set_input(to_pointer<thimble_session>(session), index, &tensor));
}

THIMBLE_NATIVE(int64_t, bindOutput, int64_t session, int32_t index, int64_t data, int32_t bytes) {
  return to_long(
      thimble_session_bind_output(to_pointer<thimble_session>(session), index, to_pointer<void>(data), bytes));
}

THIMBLE_NATIVE(int64_t, output, int64_t session, int32_t index, Object results) {
  thimble_tensor tensor = {};
  thimble_status* status = thimble_session_output(to_pointer<thimble_session>(session), index, &tensor);
  return answer(env, status, results, {to_long(tensor.data), tensor.rank}, tensor.rank, tensor.dims);
}

THIMBLE_NATIVE(int64_t, plan, int64_t session) {
  return to_long(thimble_session_plan(to_pointer<thimble_session>(session)));
}

THIMBLE_NATIVE(int64_t, run, int64_t session) {
  return to_long(thimble_session_run(to_pointer<thimble_session>(session)));
}

THIMBLE_NATIVE(void, cancel, int64_t session) { thimble_session_cancel(to_pointer<thimble_session>(session)); }

THIMBLE_NATIVE(int64_t, reset, int64_t session) {
  return to_long(thimble_session_reset(to_pointer<thimble_session>(session)));
}

}  // namespace thimble::jni
