#include "cli/formats/unicode.h"

#include <bit>

#include "cli/errors.h"
#include "cli/formats/bytes.h"

namespace thimble::cli {
namespace {

bool is_character(uint32_t code) { return code < 0xD800 || (code > 0xDFFF && code <= 0x10FFFF); }

size_t utf8_length(uint32_t code) { return 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000); }

bool is_control(uint32_t code) {
  return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

// The length of the printable character that `bytes` start with, or 0.
size_t printable_length(std::string_view bytes) {
  const auto lead = static_cast<uint8_t>(bytes[0]);
  const int ones = std::countl_one(lead);
  const size_t length = std::max(ones, 1);
  if (ones == 1 || ones > 4 || length > bytes.size()) return 0;
  uint32_t code = lead & (0x7F >> ones);
  for (const char next : bytes.substr(1, length - 1)) {
    if ((next & 0xC0) != 0x80) return 0;
    code = code << 6 | (next & 0x3F);
  }
  return is_character(code) && utf8_length(code) == length && !is_control(code) ? length : 0;
}

}  // namespace

void append_utf8(std::string& text, uint32_t character) {
  require(is_character(character), "the text is not valid Unicode");
  size_t rest = utf8_length(character) - 1;
  text += static_cast<char>(rest == 0 ? character : (0xFF80 >> rest) | character >> (6 * rest));
  while (rest-- != 0) text += static_cast<char>(0x80 | ((character >> (6 * rest)) & 0x3F));
}

std::string decode_text(std::string_view bytes) {
  if (bytes.starts_with("\xEF\xBB\xBF")) return std::string(bytes.substr(3));
  const bool is_big_endian = bytes.starts_with("\xFE\xFF");
  if (!is_big_endian && !bytes.starts_with("\xFF\xFE")) return std::string(bytes);
  require(bytes.size() % 2 == 0, "the UTF-16 text is cut short");
  std::string text;
  for (size_t place = 2; place < bytes.size(); place += 2) {
    uint32_t code = number_at(bytes, place, 2, is_big_endian);
    const uint32_t next = number_at(bytes, place + 2, 2, is_big_endian);
    if (code >> 10 == 0x36 && next >> 10 == 0x37) {
      code = 0x10000 + ((code & 0x3FF) << 10 | (next & 0x3FF));
      place += 2;
    }
    append_utf8(text, code);
  }
  return text;
}

std::string printable(std::string_view bytes) {
  constexpr const char* kDigits = "0123456789abcdef";
  std::string text;
  while (!bytes.empty()) {
    const size_t length = printable_length(bytes);
    const auto byte = static_cast<uint8_t>(bytes[0]);
    text += length != 0 ? bytes.substr(0, length) : std::string{'\\', 'x', kDigits[byte >> 4], kDigits[byte & 15]};
    bytes.remove_prefix(std::max<size_t>(length, 1));
  }
  return text;
}

}  // namespace thimble::cli
