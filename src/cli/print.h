// What the command prints. Each line goes through printable(), so names from files stay text.
#pragma once

#include <string>
#include <vector>

#include "base/text.h"

namespace thimble::cli {

template <class... Args>
std::string text(const char* pattern, const Args&... args) {
  Text result;
  result.format(pattern, {args...});
  return result.c_str();
}

// With so many significant digits, or so many after the point.
std::string significant(double value, int digits = 4);
std::string fixed(double value, int decimals);
// Such as "3.5 MB", in powers of 1000.
std::string with_unit(double value, const char* unit);
std::string joined(const std::vector<std::string>& words, const char* separator = ", ");
// At most so many bytes of it, after "...". Names are paths through the source graph, so their ends say most.
std::string tail_of(const std::string& name, size_t longest);

// One line of standard output, or of standard error.
void print(const std::string& line);
void note(const std::string& line);

using Row = std::vector<std::string>;
// Indented, in columns. `alignment` has an 'l' or an 'r' for each.
void print_table(std::vector<Row> rows, std::string_view alignment);

}  // namespace thimble::cli
