// Runs a job on a thread with as little stack as an app's threads may have.
#pragma once

#include <pthread.h>

#include <functional>
#include <string>

namespace thimble::test {

inline std::string on_small_stack(const std::function<std::string()>& job) {
  std::string result;
  std::function<void()> call = [&] { result = job(); };
  const auto enter = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 512 << 10);
  pthread_t thread;
  if (pthread_create(&thread, &attributes, enter, &call) == 0) pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  return result;
}

}  // namespace thimble::test
