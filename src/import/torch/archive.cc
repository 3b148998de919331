#include "import/torch/archive.h"

#include "graph/quota.h"

#define STB_IMAGE_STATIC
#define STBI_ONLY_ZLIB
#define STBI_SUPPORT_ZLIB
#define STBI_NO_STDIO
#define STBI_NO_FAILURE_STRINGS
#define STBI_ASSERT(condition) ((void)0)
#define STB_IMAGE_IMPLEMENTATION
#include <stb/stb_image.h>

namespace thimble::torch {
namespace {

constexpr std::string_view kEntryMark = "PK\3\4";
constexpr std::string_view kDirectoryMark = "PK\1\2";
constexpr std::string_view kEndMark = "PK\5\6";
constexpr std::string_view kZip64LocatorMark = "PK\6\7";
constexpr size_t kEndSize = 22;
constexpr uint64_t kStored = 0;
constexpr uint64_t kDeflated = 8;
// Deflate cannot shrink anything further.
constexpr uint64_t kBestRatio = 1032;

std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string_view part(std::string_view bytes, uint64_t offset, uint64_t size) {
  expect(offset <= bytes.size() && size <= bytes.size() - offset, "the zip archive is cut short or damaged");
  return bytes.substr(static_cast<size_t>(offset), static_cast<size_t>(size));
}

uint64_t number(std::string_view bytes, uint64_t offset, size_t size) {
  uint64_t value = 0;
  copy_bytes(&value, part(bytes, offset, size).data(), size);
  return value;
}

std::string_view find_directory(std::string_view file) {
  const size_t end = file.rfind(kEndMark);
  expect(end != std::string_view::npos && file.size() - end >= kEndSize,
         "the zip archive is cut short: it has no directory");
  if (end < 20 || part(file, end - 20, 4) != kZip64LocatorMark) {
    return part(file, number(file, end + 16, 4), number(file, end + 12, 4));
  }
  const std::string_view record = part(file, number(file, end - 12, 8), 56);
  return part(file, number(record, 48, 8), number(record, 40, 8));
}

// The 64-bit numbers that stand in, in order, for those that did not fit 32 bits.
std::string_view zip64_numbers(std::string_view extra) {
  while (extra.size() >= 4) {
    const std::string_view field = part(extra, 4, number(extra, 2, 2));
    if (number(extra, 0, 2) == 1) return field;
    extra.remove_prefix(4 + field.size());
  }
  return {};
}

}  // namespace

bool Archive::is_zip(std::span<const std::byte> bytes) { return as_text(bytes).starts_with(kEntryMark); }

Archive::Archive(std::span<const std::byte> bytes) : Archive(Constant{bytes, nullptr}) {}

Archive::Archive(Constant bytes) : file_(std::move(bytes)) {
  for (std::string_view rest = find_directory(as_text(file_.bytes)); !rest.empty();) {
    expect(rest.starts_with(kDirectoryMark), "the zip archive's directory is damaged");
    const std::string_view path = part(rest, 46, number(rest, 28, 2));
    const std::string_view extra = part(rest, 46 + path.size(), number(rest, 30, 2));
    const std::string_view comment = part(rest, 46 + path.size() + extra.size(), number(rest, 32, 2));
    Entry entry = {number(rest, 10, 2), number(rest, 20, 4), number(rest, 24, 4), number(rest, 42, 4)};
    uint64_t next = 0;
    for (uint64_t* field : {&entry.size, &entry.packed_size, &entry.header}) {
      if (*field == UINT32_MAX) *field = number(zip64_numbers(extra), 8 * next++, 8);
    }
    if (!path.ends_with('/')) entries_.emplace(path.substr(path.find('/') + 1), entry);
    rest.remove_prefix(46 + path.size() + extra.size() + comment.size());
  }
}

std::vector<std::string> Archive::names() const {
  std::vector<std::string> names;
  for (const auto& [name, entry] : entries_) names.push_back(name);
  return names;
}

Constant Archive::read(std::string_view name) const {
  const auto found = entries_.find(name);
  expect(found != entries_.end(), "the archive lacks \"{}\"", std::string(name));
  const Entry& entry = found->second;
  const std::string_view file = as_text(file_.bytes);
  const std::string_view header = part(file, entry.header, 30);
  const std::string_view packed =
      part(file, entry.header + 30 + number(header, 26, 2) + number(header, 28, 2), entry.packed_size);
  expect(header.starts_with(kEntryMark), "\"{}\" is damaged", found->first);
  expect((number(header, 6, 2) & 1) == 0, "\"{}\" is encrypted", found->first);
  if (entry.method == kStored) return {std::as_bytes(std::span(packed)), file_.owner};

  expect(entry.method == kDeflated, "\"{}\" is compressed by a method other than deflate", found->first);
  expect(entry.size <= INT32_MAX && packed.size() <= INT32_MAX - 4 && entry.size <= packed.size() * kBestRatio,
         "\"{}\" is damaged, or too large to inflate", found->first);
  // The decoder looks a few bytes ahead, and the directory always follows.
  const size_t readable = std::min<size_t>(packed.size() + 4, file.data() + file.size() - packed.data());
  Quota::require_room(entry.size);
  Quota::spend(entry.size / 64);
  std::vector<char> bytes(static_cast<size_t>(entry.size));
  const int size = static_cast<int>(entry.size);
  expect(stbi_zlib_decode_noheader_buffer(bytes.data(), size, packed.data(), static_cast<int>(readable)) == size,
         "\"{}\" is damaged", found->first);
  return Quota::counted(Constant::own(std::move(bytes)), entry.size);
}

std::string Archive::read_text(std::string_view name) const { return std::string(as_text(read(name).bytes)); }

}  // namespace thimble::torch
