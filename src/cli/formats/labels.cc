#include "cli/formats/labels.h"

#include <charconv>
#include <set>

#include "cli/errors.h"
#include "cli/formats/unicode.h"

namespace thimble::cli {
namespace {

using Lines = std::vector<std::string>;
using Numbered = std::map<int64_t, std::string>;

std::string trimmed(std::string_view text) {
  constexpr const char* kSpace = " \t\x1A";
  text = text.substr(0, text.find_last_not_of(kSpace) + 1);
  return std::string(text.substr(std::min(text.find_first_not_of(kSpace), text.size())));
}

Lines split_lines(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.push_back(trimmed(text.substr(0, end)));
    text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
  }
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  return lines;
}

// Empty unless all look like "3 cat", "3: cat", "3,cat", "3. cat" or "3) cat", with no number twice.
Numbered parse_numbered(std::span<const std::string> lines) {
  Numbered labels;
  for (const std::string& line : lines) {
    if (line.empty()) continue;
    int32_t number = -1;
    const char* end = std::from_chars(line.data(), line.data() + line.size(), number).ptr;
    std::string name = trimmed(end);
    const bool has_mark =
        name.find_first_of(":,;.)") == 0 && !(name[0] == '.' && name.find_first_of("0123456789") == 1);
    if (has_mark) name = trimmed(name.substr(1));
    const bool is_parted = has_mark || *end == ' ' || *end == '\t';
    if (number < 0 || !is_parted || name.empty() || !labels.emplace(number, name).second) return {};
  }
  return labels;
}

// Whether the numbers may be part of the names, as in "1 star", "2 stars", "3 stars".
bool needs_numbers(const Numbered& labels) {
  std::set<std::string> names;
  for (const auto& [number, name] : labels) names.insert(name);
  return 2 * names.size() <= labels.size() + 1 && names.size() < labels.size();
}

bool is_background(std::string name) {
  for (char& letter : name) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  return name.find("background") != std::string::npos || name == "???" || name == "dummy";
}

Numbered in_order(const Lines& lines, int64_t first) {
  Numbered labels;
  for (const std::string& line : lines) labels.emplace(first++, line);
  return labels;
}

ClassNames fit_list(Lines lines, int64_t classes) {
  const auto count = static_cast<int64_t>(lines.size());
  if (count == classes) return {in_order(lines, 0)};
  if (count - std::ranges::count(lines, "") == classes) {
    std::erase(lines, "");
    return {in_order(lines, 0)};
  }
  if (const auto blank = std::ranges::find(lines, ""); blank - lines.begin() == classes) {
    return {in_order({lines.begin(), blank}, 0)};  // notes follow
  }
  if (count == classes + 1 && is_background(lines[0])) {
    return {in_order(lines, -1), "the model has no class for the first label, \"" + lines[0] + "\", so it is skipped"};
  }
  if (count == 1000 && classes == 1001 && !is_background(lines[0])) {
    lines.insert(lines.begin(), "background");
    return {in_order(lines, 0), "the model has 1001 classes, so class 0 is taken as ImageNet's background"};
  }
  fail(
      "there are {} labels for {} classes. If they are the right ones, give the first label's class with "
      "--label-offset: {}",
      count, classes, count + 1 == classes ? "1 if class 0 is a background, or else 0" : "-1 skips one");
}

}  // namespace

Labels::Labels(std::string_view bytes) {
  const std::string text = decode_text(bytes);
  require(text.find('\0') == std::string::npos,
          "this is not a text file in UTF-8, or in UTF-16 with a byte order mark");
  lines_ = split_lines(text);
  require(!lines_.empty(), "there are no labels in the file");
  numbered_ = parse_numbered(lines_);
  if (numbered_.empty() && lines_.size() > 2 && lines_[1].starts_with('0')) {
    numbered_ = parse_numbered(std::span(lines_).subspan(1));  // under a heading
  }
  if (needs_numbers(numbered_)) numbered_.clear();
}

ClassNames Labels::for_classes(int64_t classes, std::optional<int> offset) const {
  Lines names = lines_;
  if (!numbered_.empty()) {
    const int64_t first = numbered_.begin()->first;
    const int64_t last = numbered_.rbegin()->first;
    if (first > 1 || last - first + 1 != static_cast<int64_t>(numbered_.size())) {
      if (!offset && last >= classes) return fit_list(lines_, classes);  // names such as "30 mph"
      Numbered shifted;
      for (const auto& [number, name] : numbered_) shifted.emplace(number + (offset ? *offset - first : 0), name);
      return {shifted};
    }
    if (!offset && first == 1 && last == classes - 1) return {numbered_};
    names.clear();
    for (const auto& [number, name] : numbered_) names.push_back(name);
  }
  return offset ? ClassNames{in_order(names, *offset)} : fit_list(names, classes);
}

}  // namespace thimble::cli
