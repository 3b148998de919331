#include "import/torch/script/tokens.h"

#include <charconv>

#include "graph/error.h"

namespace thimble::torch::script {
namespace {

using Kind = Token::Kind;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_in_name(char letter) {
  return is_digit(letter) || letter == '_' || ((letter | ' ') >= 'a' && (letter | ' ') <= 'z') || (letter & 0x80) != 0;
}

size_t number_length(std::string_view text) {
  size_t length = 1;
  for (; length < text.size(); ++length) {
    const char letter = text[length];
    const bool signs_exponent = (letter == '+' || letter == '-') && text[length - 1] == 'e';
    if (!is_in_name(letter) && letter != '.' && !signs_exponent) break;
  }
  return length;
}

}  // namespace

// Lines go on within brackets, and blank ones do not count.
void Tokens::skip_blanks() {
  while (!rest_.empty()) {
    if (rest_[0] == '#') {
      rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
    } else if (rest_[0] == '\n' && (open_brackets_ > 0 || is_line_start_)) {
      ++line_;
      if (is_line_start_) width_ = 0;
      rest_.remove_prefix(1);
    } else if (rest_[0] == ' ' || rest_[0] == '\r') {
      if (is_line_start_) ++width_;
      rest_.remove_prefix(1);
    } else {
      return;
    }
  }
  if (is_line_start_) width_ = 0;
}

Token Tokens::take(Kind kind, size_t length) {
  Token token = {kind, std::string(rest_.substr(0, length))};
  rest_.remove_prefix(token.text.size());
  return token;
}

char Tokens::take_escape() {
  constexpr std::string_view kLetters = "abfnrtv";
  constexpr std::string_view kMeanings = "\a\b\f\n\r\t\v";
  expect(!rest_.empty(), "a string does not end");
  unsigned code = 0;
  const char* end = std::from_chars(rest_.data(), rest_.data() + std::min<size_t>(rest_.size(), 3), code, 8).ptr;
  if (end != rest_.data()) {
    rest_.remove_prefix(static_cast<size_t>(end - rest_.data()));
    return static_cast<char>(code);
  }
  const char letter = take(Kind::kString, 1).text[0];
  return kLetters.find(letter) != std::string_view::npos ? kMeanings[kLetters.find(letter)] : letter;
}

Token Tokens::take_string() {
  const char quote = take(Kind::kString, 1).text[0];
  Token token = {Kind::kString};
  for (;;) {
    expect(!rest_.empty() && rest_[0] != '\n', "a string does not end");
    const char letter = take(Kind::kString, 1).text[0];
    if (letter == quote) return token;
    token.text += letter == '\\' ? take_escape() : letter;
  }
}

Token Tokens::next() {
  skip_blanks();
  if (is_line_start_ && width_ < indents_.back()) {
    indents_.pop_back();
    expect(width_ <= indents_.back(), "the indentation matches no block");
    return {Kind::kDedent};
  }
  if (is_line_start_ && width_ > indents_.back()) {
    indents_.push_back(width_);
    return {Kind::kIndent};
  }
  if (rest_.empty() || rest_[0] == '\n') {
    width_ = 0;
    return {std::exchange(is_line_start_, true) ? Kind::kEnd : Kind::kNewline};
  }

  is_line_start_ = false;
  const char first = rest_[0];
  if (first == '"' || first == '\'') return take_string();
  if (is_digit(first)) return take(Kind::kNumber, number_length(rest_));
  if (is_in_name(first)) return take(Kind::kName, std::ranges::find_if_not(rest_, is_in_name) - rest_.begin());
  for (const std::string_view pair : {"->", "==", "!=", "<=", ">=", "//"}) {
    if (rest_.starts_with(pair)) return take(Kind::kSign, 2);
  }
  if (first == '(' || first == '[' || first == '{') ++open_brackets_;
  if (first == ')' || first == ']' || first == '}') --open_brackets_;
  return take(Kind::kSign, 1);
}

}  // namespace thimble::torch::script
