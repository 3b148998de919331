// Failures in the compiler half, which are exceptions until they reach the C ABI.
#pragma once

#include <stdexcept>

#include "base/status.h"

namespace thimble {

class Error : public std::runtime_error {
 public:
  explicit Error(const Status& status) : std::runtime_error(status.message()), code_(status.code()) {}
  Status status() const { return Status::make(code_, "{}", {what()}); }

 private:
  thimble_code code_;
};

inline void check(const Status& status) {
  if (!status.ok()) throw Error(status);
}

// Throws invalid_model(...) unless the condition holds.
template <class... Args>
void expect(bool condition, const char* pattern, const Args&... args) {
  if (!condition) throw Error(invalid_model(pattern, args...));
}

}  // namespace thimble
