// Message formatting that needs neither libc nor a C++ runtime library.
#pragma once

#include <concepts>
#include <initializer_list>
#include <string_view>

#include "base/dtype.h"
#include "base/shape.h"

namespace thimble {

// A value for one "{}" of a format.
class TextArg {
 public:
  template <std::integral T>
  TextArg(T number) : kind_(Kind::kNumber), number_(static_cast<int64_t>(number)) {}
  TextArg(const char* text) : kind_(Kind::kText), pointer_(text) {}
  template <class T>
    requires requires(const T& text) { text.c_str(); }
  TextArg(const T& text) : TextArg(text.c_str()) {}
  TextArg(DType type) : kind_(Kind::kType), number_(static_cast<int64_t>(type)) {}
  TextArg(const Shape& shape) : kind_(Kind::kShape), pointer_(&shape) {}

 private:
  friend class Text;
  enum class Kind : uint8_t { kNumber, kText, kType, kShape };
  Kind kind_;
  union {
    int64_t number_;
    const void* pointer_;
  };
};

// A growing string. If memory runs out, it stops growing.
class Text {
 public:
  Text() = default;
  Text(const Text&) = delete;
  Text& operator=(const Text&) = delete;
  ~Text();

  void append(std::string_view piece);
  void format(const char* pattern, std::initializer_list<TextArg> args);
  const char* c_str() const { return data_ != nullptr ? data_ : ""; }
  size_t size() const { return size_; }

 private:
  void append_number(int64_t number);
  void append_arg(const TextArg& arg);

  char* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

// Where a Model and its Sessions report.
struct Logger {
  thimble_log_callback callback = nullptr;
  void* user = nullptr;

  void write(thimble_log_level level, const char* pattern, std::initializer_list<TextArg> args) const;
};

}  // namespace thimble
