// Cuts TorchScript source into words, with Python's rules for indentation.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace thimble::torch::script {

struct Token {
  enum class Kind : uint8_t { kName, kNumber, kString, kSign, kNewline, kIndent, kDedent, kEnd };

  Kind kind = Kind::kEnd;
  std::string text = {};  // a string's has no quotes or escapes
};

class Tokens {
 public:
  // The source must outlast this.
  explicit Tokens(std::string_view source) : rest_(source) {}

  // Gives kEnd for ever once the source is used up.
  Token next();
  // Where the last token is.
  int line() const { return line_; }

 private:
  void skip_blanks();
  Token take(Token::Kind kind, size_t length);
  Token take_string();
  char take_escape();

  std::string_view rest_;
  int line_ = 1;
  int64_t open_brackets_ = 0;
  bool is_line_start_ = true;
  std::vector<size_t> indents_ = {0};  // the widths of the open blocks
  size_t width_ = 0;                   // of this line's indentation
};

}  // namespace thimble::torch::script
