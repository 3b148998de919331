#include "cli/print.h"

#include <cstdio>

#include "cli/formats/unicode.h"

namespace thimble::cli {
namespace {

std::string formatted(const char* pattern, int precision, double value) {
  char digits[64];
  std::snprintf(digits, sizeof(digits), pattern, precision, value);
  return digits;
}

size_t width_of(const std::string& cell) {
  return std::ranges::count_if(cell, [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

std::string significant(double value, int digits) { return formatted("%.*g", digits, value); }

std::string fixed(double value, int decimals) { return formatted("%.*f", decimals, value); }

std::string with_unit(double value, const char* unit) {
  constexpr const char* kPrefixes[] = {"", "k", "M", "G", "T"};
  size_t prefix = 0;
  for (; value >= 999.95 && prefix + 1 < std::size(kPrefixes); ++prefix) value /= 1000;
  return text("{} {}{}", fixed(value, prefix == 0 ? 0 : 1), kPrefixes[prefix], unit);
}

std::string joined(const std::vector<std::string>& words, const char* separator) {
  std::string all;
  for (const std::string& word : words) all += (&word == words.data() ? "" : separator) + word;
  return all;
}

std::string tail_of(const std::string& name, size_t longest) {
  size_t start = name.size() - std::min(name.size(), longest);
  while (start != 0 && start < name.size() && (name[start] & 0xC0) == 0x80) ++start;
  return start == 0 ? name : "..." + name.substr(start);
}

void print(const std::string& line) { std::puts(printable(line).c_str()); }

void note(const std::string& line) {
  std::fflush(stdout);
  std::fprintf(stderr, "%s\n", printable(line).c_str());
}

void print_table(std::vector<Row> rows, std::string_view alignment) {
  std::vector<size_t> widths(alignment.size());
  for (Row& row : rows) {
    for (size_t column = 0; column < row.size(); ++column) {
      row[column] = printable(row[column]);
      widths[column] = std::max(widths[column], width_of(row[column]));
    }
  }
  for (const Row& row : rows) {
    std::string line;
    for (size_t column = 0; column < row.size(); ++column) {
      const std::string gap(widths[column] - width_of(row[column]), ' ');
      line += "  " + (alignment[column] == 'r' ? gap + row[column] : row[column] + gap);
    }
    print(line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

}  // namespace thimble::cli
