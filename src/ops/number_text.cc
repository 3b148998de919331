// FormatNumber and ParseNumber, with no help from libc.
#include <bit>

#include "ops/checks.h"
#include "ops/text.h"

namespace thimble {
namespace {

constexpr int32_t kMaxFieldSize = 1 << 16;

// A number's exact decimal digits.
class Decimal {
 public:
  // Of whole * 2^twos.
  Decimal(uint64_t whole, int twos) {
    for (; whole != 0 && whole % 2 == 0 && twos < 0; whole /= 2) ++twos;
    for (; whole != 0; whole /= 10) digits_[count_++] = static_cast<uint8_t>(whole % 10);
    for (; twos > 0 && count_ != 0; --twos) multiply(2, 0, 0);
    for (; twos < 0 && count_ != 0; ++twos, --lowest_) multiply(5, 0, 0);
  }

  // The power of ten that the first digit stands for.
  int exponent() const { return count_ == 0 ? 0 : lowest_ + count_ - 1; }
  int digit(int power) const { return power >= lowest_ && power < lowest_ + count_ ? digits_[power - lowest_] : 0; }

  // To a multiple of 10^power, with ties to even.
  void round(int power) {
    bool is_past_half = false;
    for (int below = lowest_; below < power - 1 && below <= exponent(); ++below) is_past_half |= digit(below) != 0;
    const int next = digit(power - 1);
    const bool goes_up = next > 5 || (next == 5 && (is_past_half || digit(power) % 2 != 0));
    std::fill_n(digits_, std::clamp(power - lowest_, 0, count_), 0);
    if (goes_up) multiply(1, power - lowest_, 1);
  }

 private:
  void multiply(int factor, int first, int carry) {
    for (int at = first; at < count_ || carry != 0; ++at, carry /= 10) {
      carry += digits_[at] * factor;
      digits_[at] = static_cast<uint8_t>(carry % 10);
      count_ = std::max(count_, at + 1);
    }
  }

  uint8_t digits_[800] = {};  // the least first; no double has more than 767
  int count_ = 0;
  int lowest_ = 0;  // the power of ten that digits_[0] stands for
};

void put_digits(TextSink& sink, const Decimal& number, int first, int units, int last) {
  for (int power = first; power >= last; --power) {
    if (power == units - 1) sink.put('.');
    sink.put(static_cast<char>('0' + number.digit(power)));
  }
}

void put_real(TextSink& sink, double value, const FormatNumberAttrs& attrs) {
  if (!std::isfinite(value)) return sink.put(std::isnan(value) ? "nan" : "inf");
  const auto bits = std::bit_cast<uint64_t>(std::fabs(value));
  const auto biased = static_cast<int>(bits >> 52);
  Decimal number((bits & ((uint64_t{1} << 52) - 1)) | (uint64_t{biased != 0} << 52), std::max(biased, 1) - 1075);
  const bool is_shortest = attrs.notation == Notation::kShortest;
  const int after_first = is_shortest ? std::max(attrs.precision - 1, 0) : attrs.precision;
  const auto last_power = [&] { return (attrs.notation == Notation::kFixed ? 0 : number.exponent()) - after_first; };
  number.round(last_power());
  const int exponent = number.exponent();
  const bool has_exponent =
      attrs.notation == Notation::kScientific || (is_shortest && (exponent < -4 || exponent > after_first));
  const int units = has_exponent ? exponent : 0;
  int last = last_power();
  while (is_shortest && last < units && number.digit(last) == 0) ++last;
  put_digits(sink, number, std::max(exponent, units), units, last);
  if (!has_exponent) return;
  sink.put(exponent < 0 ? "e-" : "e+");
  const Decimal size(std::max(exponent, -exponent), 0);
  put_digits(sink, size, std::max(size.exponent(), 1), 0, 0);
}

void put_number(TextSink& sink, const Tensor& x, int64_t index, const FormatNumberAttrs& attrs) {
  const bool is_exact = !x.is_fractional();
  const double real = load_real(x, index);
  const bool is_negative = std::signbit(real) && !std::isnan(real);
  const auto put_magnitude = [&](TextSink& to) {
    if (!is_exact) return put_real(to, real, attrs);
    const auto bits = static_cast<uint64_t>(load_int(x, index));
    const Decimal number(is_negative ? 0 - bits : bits, 0);
    put_digits(to, number, number.exponent(), 0, 0);
  };
  TextSink measure = {nullptr, is_negative ? 1U : 0U};
  if (attrs.width > 0) put_magnitude(measure);
  const bool has_zeros = attrs.pads_with_zeros != 0 && std::isfinite(real);
  if (is_negative && has_zeros) sink.put('-');
  for (auto size = static_cast<int64_t>(measure.size); size < attrs.width; ++size) sink.put(has_zeros ? '0' : ' ');
  if (is_negative && !has_zeros) sink.put('-');
  put_magnitude(sink);
}

// Takes a word, in either case, off the front.
bool take_word(std::string_view& text, std::string_view word) {
  const auto is_same = [](char lower, char given) {
    return lower == (given >= 'A' && given <= 'Z' ? given + 32 : given);
  };
  if (text.size() < word.size() || !std::equal(word.begin(), word.end(), text.begin(), is_same)) return false;
  text.remove_prefix(word.size());
  return true;
}

// Whether the sign is a minus.
bool take_sign(std::string_view& text) { return !take_word(text, "+") && take_word(text, "-"); }

// Digits are appended to `value` for as long as they fit.
struct Digits {
  // How many were appended.
  int64_t take(std::string_view& text) {
    int64_t appended = 0;
    for (; !text.empty() && text[0] >= '0' && text[0] <= '9'; text.remove_prefix(1), ++seen) {
      const auto digit = static_cast<uint64_t>(text[0] - '0');
      is_full |= value > (UINT64_MAX - digit) / 10;
      if (!is_full) value = value * 10 + digit;
      appended += is_full ? 0 : 1;
    }
    return appended;
  }

  uint64_t value = 0;
  int64_t seen = 0;
  bool is_full = false;
};

bool take_magnitude(std::string_view& text, double& value) {
  value = take_word(text, "infinity") || take_word(text, "inf") ? INFINITY : take_word(text, "nan") ? NAN : 0;
  if (value != 0) return true;
  Digits digits;
  int64_t power = -digits.take(text);
  power += digits.seen;
  if (take_word(text, ".")) power -= digits.take(text);
  if (take_word(text, "e")) {
    const int64_t sign = take_sign(text) ? -1 : 1;
    Digits exponent;
    if (exponent.take(text) == 0) return false;
    power += sign * static_cast<int64_t>(std::min<uint64_t>(exponent.value, INT32_MAX));
  }
  // Powers of ten up to 10^22 are exact, so a number with up to 15 digits is rounded only once.
  value = static_cast<double>(digits.value);
  for (power = std::clamp<int64_t>(power, -400, 400); power != 0;) {
    double scale = 1;
    const bool is_negative = power < 0;
    for (int step = 0; step < 22 && power != 0; ++step, power += is_negative ? 1 : -1) scale *= 10;
    value = is_negative ? value / scale : value * scale;
  }
  return digits.seen != 0;
}

bool parse(std::string_view text, const Tensor& output, int64_t index) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  const bool is_negative = take_sign(text);
  if (is_float(output.type)) {
    double value = 0;
    const bool is_number = take_magnitude(text, value);
    store_real(output, index, is_negative ? -value : value);
    return is_number && text.empty();
  }
  Digits digits;
  digits.take(text);
  const uint64_t highest = output.type == DType::kUInt64 ? UINT64_MAX : max_value(output.type);
  store_int(output, index, static_cast<int64_t>(is_negative ? 0 - digits.value : digits.value));
  return digits.seen != 0 && text.empty() && !digits.is_full &&
         digits.value <= (is_negative ? 0 - static_cast<uint64_t>(min_value(output.type)) : highest);
}

}  // namespace

Status infer_format_number(const Node& node) {
  const auto attrs = node.attrs<FormatNumberAttrs>();
  THIMBLE_TRY(require_known(attrs.notation));
  THIMBLE_REQUIRE(is_real(node.input(0).type), "real numbers are needed, not {}", node.input(0).type);
  THIMBLE_REQUIRE(attrs.precision >= 0 && std::max(attrs.precision, attrs.width) <= kMaxFieldSize,
                  "the precision and the width must be from 0 to {}", kMaxFieldSize);
  node.output().shape = node.input(0).shape;
  return require_strings(node.output(), "the output");
}

Status evaluate_format_number(const Node& node, Workspace& workspace) {
  return write_strings(node.output(), workspace, [&](int64_t index, TextSink& sink) {
    put_number(sink, node.input(0), index, node.attrs<FormatNumberAttrs>());
    return Status();
  });
}

Status infer_parse_number(const Node& node) {
  const Tensor& output = node.output();
  THIMBLE_REQUIRE(is_float(output.type) || is_integer(output.type), "a string cannot be read as {}", output.type);
  node.output().shape = node.input(0).shape;
  return require_strings(node.input(0), "the input");
}

Status evaluate_parse_number(const Node& node, Workspace& /*workspace*/) {
  constexpr size_t kMaxShown = 40;
  for (int64_t index = 0; index < node.output().elements(); ++index) {
    const std::string_view text = text_at(node.input(0), index);
    if (parse(text, node.output(), index)) continue;
    Text shown;
    shown.append(part_of(text, 0, std::min(text.size(), kMaxShown)));
    return invalid_argument("\"{}\" cannot be read as {}", shown, node.output().type);
  }
  return {};
}

}  // namespace thimble
