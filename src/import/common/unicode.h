// Unicode's categories and letter case.
#pragma once

#include "graph/builder.h"

namespace thimble::lower {

// The first and last code points of each run in a general category such as "Lu", or in all that start with a letter.
// Empty if there is no such category. Code points that are not assigned are in none.
std::vector<std::pair<int32_t, int32_t>> unicode_category(std::string_view name);

enum class LetterCase : uint8_t { kLower, kUpper };

// By the rules that hold for no particular language. What is not UTF-8 becomes U+FFFD.
Value change_unicode_case(Builder& b, Value strings, LetterCase to);

}  // namespace thimble::lower
