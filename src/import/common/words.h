// Reading the small texts inside a model, such as names and patterns.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace thimble {

// The pieces between separators; none if the text is empty.
std::vector<std::string_view> split_text(std::string_view text, char separator);
// Nothing unless the whole text is a number.
std::optional<int64_t> parse_integer(std::string_view text);

}  // namespace thimble
