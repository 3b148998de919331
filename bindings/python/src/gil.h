// Giving up the GIL, in a way that lets the interpreter exit meanwhile.
#pragma once

#include <Python.h>

#include <chrono>
#include <thread>

namespace thimble::python {

// For calls of Python's C API that may wait for the GIL. An exiting interpreter ends daemon threads there by unwinding
// them, which through C++ would abort the process. They sleep instead, as Python has them do from 3.14 on.
template <class Call>
auto or_sleep_at_exit(const Call& call) noexcept {
  try {
    return call();
  } catch (...) {
    for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

class WithoutGil {
 public:
  WithoutGil() : state_(PyEval_SaveThread()) {}
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() {
    or_sleep_at_exit([this] { PyEval_RestoreThread(state_); });
  }

 private:
  PyThreadState* state_;
};

}  // namespace thimble::python
