#include "graph/stack.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <pthread.h>
#endif

namespace thimble {

uintptr_t stack_end(uintptr_t place) {
  uintptr_t low = 0;
  uintptr_t high = 0;
#if defined(_WIN32)
  ULONG_PTR limits[2] = {};
  GetCurrentThreadStackLimits(&limits[0], &limits[1]);
  low = limits[0];
  high = limits[1];
#elif defined(__APPLE__)
  high = reinterpret_cast<uintptr_t>(pthread_get_stackaddr_np(pthread_self()));
  low = high - pthread_get_stacksize_np(pthread_self());
#elif defined(__GLIBC__) || defined(__BIONIC__)
  if (pthread_attr_t attributes; pthread_getattr_np(pthread_self(), &attributes) == 0) {
    void* start = nullptr;
    size_t size = 0;
    pthread_attr_getstack(&attributes, &start, &size);
    pthread_attr_destroy(&attributes);
    low = reinterpret_cast<uintptr_t>(start);
    high = low + size;
  }
#endif
  return low < place && place < high ? low : 0;
}

}  // namespace thimble
