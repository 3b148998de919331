// The few calls of the Java Native Interface that the binding makes. The JNI specification fixes their places in the
// function tables, so every target builds without a JDK's headers.
#pragma once

#include <cstddef>
#include <cstdint>

#if defined(_WIN32) && defined(__i386__)
#define THIMBLE_JNI_CALL __stdcall
#else
#define THIMBLE_JNI_CALL
#endif

namespace thimble::jni {

using Object = struct Reference*;

// A JNIEnv or a JavaVM, each of which starts with a pointer to its functions.
class Interface {
 protected:
  template <class Result, class... Arguments>
  Result call(size_t place, Arguments... arguments) {
    using Function = Result(THIMBLE_JNI_CALL*)(Interface*, Arguments...);
    return reinterpret_cast<Function>(functions_[place])(this, arguments...);
  }

 private:
  void* const* functions_;
};

class Vm;

class Env : Interface {
 public:
  Object find_class(const char* name) { return call<Object>(6, name); }
  void clear_exception() { call<void>(17); }
  void delete_local(Object object) { call<void>(23, object); }
  void* find_static_method(Object owner, const char* name, const char* type) {
    return call<void*>(113, owner, name, type);
  }
  void call_static(Object owner, void* method, const int64_t* arguments) { call<void>(143, owner, method, arguments); }
  void read_longs(Object array, int32_t count, int64_t* to) { call<void>(204, array, int32_t{0}, count, to); }
  void write_longs(Object array, int32_t first, int32_t count, const int64_t* from) {
    call<void>(212, array, first, count, from);
  }
  Vm* vm() {
    Vm* found = nullptr;
    call<int32_t>(219, &found);
    return found;
  }
  Object new_buffer(const void* data, int64_t bytes) { return call<Object>(229, data, bytes); }
  // Null for a null buffer.
  template <class T>
  T* address(Object buffer) {
    return buffer != nullptr ? call<T*>(230, buffer) : nullptr;
  }
};

class Vm : Interface {
 public:
  // Null unless the calling thread is one of Java's.
  Env* env() {
    constexpr int32_t kVersion = 0x10006;
    Env* found = nullptr;
    call<int32_t>(6, &found, kVersion);
    return found;
  }
};

}  // namespace thimble::jni
