// Unicode text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace thimble::cli {

// Fails if there is no such character.
void append_utf8(std::string& text, uint32_t character);

// A text file as UTF-8 with no byte order mark. UTF-16 must start with one.
std::string decode_text(std::string_view bytes);

// Writes control characters, those that reorder text, and bytes that are not UTF-8 as \xNN.
std::string printable(std::string_view bytes);

}  // namespace thimble::cli
