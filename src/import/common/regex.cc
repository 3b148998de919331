// Compiles RE2's syntax, but for Unicode's scripts and case folding, to the program of ops/regex.h.
#include "ops/regex.h"

#include <cctype>
#include <charconv>

#include "graph/quota.h"
#include "import/common/refusal.h"
#include "import/common/text.h"
#include "import/common/unicode.h"
#include "import/common/words.h"

namespace thimble::lower {
namespace {

using enum RegexOp;
using Code = std::vector<RegexInstruction>;
using Ranges = std::vector<std::pair<int32_t, int32_t>>;

constexpr int32_t kLastCodePoint = 0x10FFFF;
constexpr size_t kMaxInstructions = 100'000;
constexpr int kMaxNesting = 200;
constexpr int64_t kMaxRepeats = 1000;

// Each class is pairs of first and last characters. The one-letter names are those of \d, \s and \w.
using namespace std::string_view_literals;
constexpr std::pair<std::string_view, std::string_view> kClasses[] = {
    {"alnum", "09AZaz"}, {"alpha", "AZaz"}, {"ascii", "\0\x7F"sv}, {"blank", "\t\t  "},  {"cntrl", "\0\x1F\x7F\x7F"sv},
    {"digit", "09"},     {"graph", "!~"},   {"lower", "az"},       {"print", " ~"},      {"punct", "!/:@[`{~"},
    {"space", "\t\r  "}, {"upper", "AZ"},   {"word", "09AZaz__"},  {"xdigit", "09AFaf"}, {"d", "09"},
    {"s", "\t\n\f\r  "}, {"w", "09AZaz__"}};

[[noreturn]] void refuse(const std::string& what) { throw Refusal{"a regular expression with " + what}; }

Ranges complement(Ranges ranges) {
  std::sort(ranges.begin(), ranges.end());
  Ranges others;
  int32_t next = 0;
  for (const auto& [first, last] : ranges) {
    if (first > next) others.emplace_back(next, first - 1);
    next = std::max(next, last + 1);
  }
  others.emplace_back(next, kLastCodePoint);
  return others;
}

int32_t size_of(const Code& code) { return static_cast<int32_t>(code.size()); }

void append(Code& code, const Code& more) {
  if (code.size() + more.size() > kMaxInstructions) refuse("more than " + std::to_string(kMaxInstructions) + " steps");
  code.insert(code.end(), more.begin(), more.end());
}

Code repeat(const Code& body, int64_t least, int64_t most, bool is_greedy) {
  const auto fork = [&](int32_t again, int32_t on) {
    return Code{{kFork, is_greedy ? again : on, is_greedy ? on : again}};
  };
  const int32_t size = size_of(body);
  Code code;
  if (most < 0 && least == 0) code = fork(1, size + 2);
  for (int64_t copy = 0; copy < (most < 0 ? std::max<int64_t>(least, 1) : least); ++copy) append(code, body);
  if (most < 0) append(code, fork(-size, 1));
  for (int64_t left = most - least; left > 0; --left) {
    append(code, fork(1, static_cast<int32_t>(left) * (size + 1)));
    append(code, body);
  }
  return code;
}

class Parser {
 public:
  explicit Parser(std::string_view pattern) : rest_(pattern) {}

  Code parse() {
    const Code code = alternatives(0);
    check(rest_.empty());
    return code;
  }

 private:
  static void check(bool is_valid) { expect(is_valid, "the regular expression is not valid"); }
  bool has_flag(char flag) const { return flags_.find(flag) != std::string::npos; }

  bool take(std::string_view word) {
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  std::string_view take_until(std::string_view end) {
    const std::string_view taken = rest_.substr(0, rest_.find(end));
    check(take(taken) && take(end));
    return taken;
  }

  int32_t take_character() {
    size_t size = 0;
    const int32_t code = rest_.empty() ? -1 : take_utf8(rest_, size);
    check(code >= 0);
    rest_.remove_prefix(size);
    return code;
  }

  // Up to `most` digits, and at least one.
  int32_t take_number(int base, size_t most) {
    int32_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + std::min(most, rest_.size()), value, base);
    check(error == std::errc() && value >= 0 && value <= kLastCodePoint);
    rest_.remove_prefix(static_cast<size_t>(end - rest_.data()));
    return value;
  }

  int32_t take_literal() {
    if (!take("\\")) return take_character();
    if (take("x{")) {
      const int32_t code = take_number(16, 8);
      check(take("}"));
      return code;
    }
    if (take("x")) return take_number(16, 2);
    if (!rest_.empty() && rest_[0] >= '0' && rest_[0] <= '7') return take_number(8, 3);
    const int32_t code = take_character();
    const size_t control = code < 128 ? "atnvfr"sv.find(static_cast<char>(code)) : std::string_view::npos;
    if (control != std::string_view::npos) return "\a\t\n\v\f\r"[control];
    if (code == 'C') refuse("\\C");
    check(code < 128 && std::isalnum(code) == 0);
    return code;
  }

  Ranges folded(Ranges ranges) const {
    for (size_t index = 0, count = has_flag('i') ? ranges.size() : 0; index < count; ++index) {
      const auto [first, last] = ranges[index];
      if (last >= 128 && last != kLastCodePoint) refuse("(?i) beyond ASCII");
      ranges.emplace_back(std::max<int32_t>(first, 'A') + 32, std::min<int32_t>(last, 'Z') + 32);
      ranges.emplace_back(std::max<int32_t>(first, 'a') - 32, std::min<int32_t>(last, 'z') - 32);
    }
    std::erase_if(ranges, [](const auto& range) { return range.first > range.second; });
    return ranges;
  }

  Ranges named_class(std::string_view name, bool is_negated) const {
    const auto* found =
        std::find_if(std::begin(kClasses), std::end(kClasses), [&](const auto& entry) { return entry.first == name; });
    check(found != std::end(kClasses));
    Ranges ranges;
    for (size_t at = 0; at < found->second.size(); at += 2)
      ranges.emplace_back(found->second[at], found->second[at + 1]);
    return is_negated ? complement(folded(ranges)) : folded(ranges);
  }

  // After \p or \P.
  Ranges unicode_class(bool is_negated) {
    std::string_view name = rest_.substr(0, 1);
    if (take("{")) {
      is_negated ^= take("^");
      name = take_until("}");
    } else {
      take_character();
    }
    const Ranges ranges = name == "Any" ? complement({}) : unicode_category(name);
    if (ranges.empty()) refuse("\\p{" + std::string(name) + "}");
    // The other categories hold both cases of whatever they hold.
    if (has_flag('i') && (name[0] == 'L' || name[0] == 'M')) refuse("(?i) beyond ASCII");
    return is_negated ? complement(ranges) : ranges;
  }

  // One character, range or class.
  Ranges member(bool is_in_brackets) {
    if (take("\\p")) return unicode_class(false);
    if (take("\\P")) return unicode_class(true);
    for (const char letter : "dswDSW"sv) {
      if (take(std::string{'\\', letter}))
        return named_class(std::string(1, static_cast<char>(letter | 32)), letter < 'a');
    }
    if (is_in_brackets && rest_.find(":]", 2) != std::string_view::npos && take("[:")) {
      const bool is_negated = take("^");
      return named_class(take_until(":]"), is_negated);
    }
    const int32_t first = take_literal();
    const int32_t last = is_in_brackets && !rest_.starts_with("-]") && take("-") ? take_literal() : first;
    check(first <= last);
    return folded({{first, last}});
  }

  Ranges brackets() {
    const bool is_negated = take("^");
    Ranges ranges;
    do {
      const Ranges more = member(true);
      ranges.insert(ranges.end(), more.begin(), more.end());
    } while (!take("]"));
    return is_negated ? complement(ranges) : ranges;
  }

  static Code one_of(const Ranges& ranges) {
    Code code = {{kRanges, static_cast<int32_t>(ranges.size())}};
    for (const auto& [first, last] : ranges) code.push_back({kRange, first, last});
    return code;
  }

  // Takes the flags up to ":" or ")", and says whether they are for a group of their own.
  bool take_flags() {
    for (bool is_on = true; !take(")");) {
      if (take(":")) return true;
      const int32_t flag = take_character();
      check(flag == '-' || flag == 'i' || flag == 'm' || flag == 's' || flag == 'U');
      is_on &= flag != '-';
      std::erase(flags_, static_cast<char>(flag));
      if (is_on) flags_ += static_cast<char>(flag);
    }
    return false;
  }

  Code group(int depth) {
    const std::string outer_flags = flags_;
    if (take("?P<") || take("?<")) take_until(">");
    const bool captures = !take("?");
    if (!captures && !take_flags()) return {};
    const int32_t mark = captures ? 2 * ++groups_ : 0;
    Code code = captures ? Code{{kMark, mark}} : Code();
    append(code, alternatives(depth + 1));
    check(take(")"));
    if (captures) code.push_back({kMark, mark + 1});
    flags_ = outer_flags;
    return code;
  }

  Code atom(int depth) {
    is_quoting_ |= take("\\Q");
    if (is_quoting_) {
      const int32_t code = rest_.empty() || rest_.starts_with("\\E") ? -1 : take_character();
      is_quoting_ = !rest_.empty() && !take("\\E");
      return code < 0 ? Code() : one_of(folded({{code, code}}));
    }
    if (take("(")) return group(depth);
    if (take("[")) return one_of(brackets());
    if (take(".")) return one_of(complement(has_flag('s') ? Ranges() : Ranges{{'\n', '\n'}}));
    if (take("^")) return {{has_flag('m') ? kLineStart : kTextStart}};
    if (take("$")) return {{has_flag('m') ? kLineEnd : kTextEnd}};
    for (const auto& [word, op] :
         {std::pair{"\\A", kTextStart}, {"\\z", kTextEnd}, {"\\b", kWordEdge}, {"\\B", kNoWordEdge}}) {
      if (take(word)) return {{op}};
    }
    check(!take("*") && !take("+") && !take("?"));
    return one_of(member(false));
  }

  // The least and most repeats, where -1 is no limit. Braces that hold no count are plain characters.
  std::optional<std::pair<int64_t, int64_t>> take_repeats() {
    if (take("*")) return {{0, -1}};
    if (take("+")) return {{1, -1}};
    if (take("?")) return {{0, 1}};
    const size_t end = rest_.starts_with('{') ? rest_.find_first_not_of("0123456789,", 1) : std::string_view::npos;
    if (end == std::string_view::npos || rest_[end] != '}') return std::nullopt;
    const std::vector<std::string_view> counts = split_text(rest_.substr(1, end - 1), ',');
    if (counts.empty() || counts.size() > 2 || counts[0].empty()) return std::nullopt;
    rest_.remove_prefix(end + 1);
    const int64_t least = parse_integer(counts[0]).value_or(INT64_MAX);
    const int64_t most = counts.back().empty() ? -1 : parse_integer(counts.back()).value_or(INT64_MAX);
    check(std::max(least, most) <= kMaxRepeats && (most < 0 || least <= most));
    return {{least, most}};
  }

  Code sequence(int depth) {
    Code code;
    while (!rest_.empty() && (is_quoting_ || (rest_[0] != '|' && rest_[0] != ')'))) {
      const Code piece = atom(depth);
      const auto repeats = is_quoting_ ? std::nullopt : take_repeats();
      append(code, repeats ? repeat(piece, repeats->first, repeats->second, take("?") == has_flag('U')) : piece);
    }
    return code;
  }

  Code alternatives(int depth) {
    Quota::require_stack();
    if (depth > kMaxNesting) refuse("groups nested more than " + std::to_string(kMaxNesting) + " deep");
    Code code;
    std::vector<int32_t> exits;
    Code option = sequence(depth);
    for (; take("|"); option = sequence(depth)) {
      append(code, {{kFork, 1, size_of(option) + 2}});
      append(code, option);
      exits.push_back(size_of(code));
      code.emplace_back();
    }
    append(code, option);
    for (const int32_t exit : exits) code[exit] = {kFork, size_of(code) - exit, size_of(code) - exit};
    return code;
  }

  std::string_view rest_;
  std::string flags_;
  int32_t groups_ = 0;
  bool is_quoting_ = false;
};

}  // namespace

Value compile_regex(Builder& b, std::string_view pattern, bool is_anchored) {
  Code code = Parser(pattern).parse();
  if (is_anchored) {
    code.insert(code.begin(), {kTextStart});
    code.push_back({kTextEnd});
  }
  code.push_back({kMatch});
  const Dims dims = {size_of(code), 3};
  return b.constant(DType::kInt32, dims, Constant::own(std::move(code)));
}

}  // namespace thimble::lower
