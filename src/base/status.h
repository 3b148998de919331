// Errors as values. A message starts at the cause and gains context on the way up.
#pragma once

#include <utility>

#include "base/text.h"
#include "thimble/thimble.h"

struct thimble_status {
  thimble_code code;
  const char* message;
};

namespace thimble {

class [[nodiscard]] Status {
 public:
  Status() = default;
  explicit Status(thimble_status* owned) : error_(owned) {}
  Status(Status&& other) noexcept : error_(other.release()) {}
  Status& operator=(Status&& other) noexcept {
    std::swap(error_, other.error_);
    return *this;
  }
  ~Status() {
    if (error_ != nullptr) destroy(error_);
  }

  [[gnu::cold]] static Status make(thimble_code code, const char* pattern, std::initializer_list<TextArg> args);
  // Allocates nothing.
  [[gnu::cold]] static Status out_of_memory();

  bool ok() const { return error_ == nullptr; }
  thimble_code code() const { return ok() ? THIMBLE_OK : error_->code; }
  const char* message() const { return ok() ? "" : error_->message; }
  thimble_status* release() { return std::exchange(error_, nullptr); }

  // A failure gets "CONTEXT: " before its message.
  template <class... Args>
  Status within(const char* pattern, const Args&... args) && {
    return ok() ? Status() : prefixed(pattern, {args...});
  }

 private:
  static void destroy(thimble_status* error);
  [[gnu::cold]] Status prefixed(const char* pattern, std::initializer_list<TextArg> args) const;

  thimble_status* error_ = nullptr;
};

// Each "{}" in the pattern takes an integer, a string, a DType or a Shape.
template <class... Args>
Status invalid_argument(const char* pattern, const Args&... args) {
  return Status::make(THIMBLE_INVALID_ARGUMENT, pattern, {args...});
}

template <class... Args>
Status invalid_model(const char* pattern, const Args&... args) {
  return Status::make(THIMBLE_INVALID_MODEL, pattern, {args...});
}

template <class... Args>
Status unsupported(const char* pattern, const Args&... args) {
  return Status::make(THIMBLE_UNSUPPORTED, pattern, {args...});
}

}  // namespace thimble

// Returns the Status if it is a failure.
#define THIMBLE_TRY(...)                                                                         \
  do {                                                                                           \
    if (::thimble::Status tried_status = (__VA_ARGS__); !tried_status.ok()) return tried_status; \
  } while (false)

// Returns invalid_argument(...) unless the condition holds.
#define THIMBLE_REQUIRE(condition, ...)                                \
  do {                                                                 \
    if (!(condition)) return ::thimble::invalid_argument(__VA_ARGS__); \
  } while (false)
