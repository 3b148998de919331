#include "base/text.h"

#include "base/os.h"

namespace thimble {

Text::~Text() { os::release(data_); }

void Text::append(std::string_view piece) {
  if (size_ + piece.size() >= capacity_) {
    const size_t capacity = 2 * (size_ + piece.size()) + 64;
    auto* grown = static_cast<char*>(os::allocate(capacity));
    if (grown == nullptr) return;
    std::copy_n(data_, size_, grown);
    os::release(data_);
    data_ = grown;
    capacity_ = capacity;
  }
  std::copy_n(piece.data(), piece.size(), data_ + size_);
  size_ += piece.size();
  data_[size_] = '\0';
}

void Text::append_number(int64_t number) {
  char digits[20];
  size_t first = sizeof(digits);
  uint64_t rest = number < 0 ? 0 - static_cast<uint64_t>(number) : static_cast<uint64_t>(number);
  do {
    digits[--first] = static_cast<char>('0' + rest % 10);
    rest /= 10;
  } while (rest != 0);
  if (number < 0) append("-");
  append({digits + first, sizeof(digits) - first});
}

void Text::append_arg(const TextArg& arg) {
  switch (arg.kind_) {
    case TextArg::Kind::kNumber:
      append_number(arg.number_);
      break;
    case TextArg::Kind::kText:
      append(static_cast<const char*>(arg.pointer_));
      break;
    case TextArg::Kind::kType:
      append(type_name(static_cast<DType>(arg.number_)));
      break;
    case TextArg::Kind::kShape:
      const auto& shape = *static_cast<const Shape*>(arg.pointer_);
      append("[");
      for (int axis = 0; axis < shape.rank(); ++axis) {
        if (axis > 0) append(", ");
        append_number(shape[axis]);
      }
      append("]");
      break;
  }
}

void Text::format(const char* pattern, std::initializer_list<TextArg> args) {
  const TextArg* next = args.begin();
  for (const char* at = pattern; *at != '\0'; ++at) {
    if (at[0] == '{' && at[1] == '}' && next != args.end()) {
      append_arg(*next++);
      ++at;
    } else {
      append({at, 1});
    }
  }
}

void Logger::write(thimble_log_level level, const char* pattern, std::initializer_list<TextArg> args) const {
  if (callback == nullptr) return;
  Text text;
  text.format(pattern, args);
  callback(user, level, text.c_str());
}

}  // namespace thimble
