// Writes zip files.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace thimble::test {

// Names and contents.
using ZipEntries = std::vector<std::pair<std::string, std::string>>;

inline std::string little_endian(size_t value, int bytes) {
  std::string text;
  for (int index = 0; index < bytes; ++index) text += static_cast<char>(uint64_t{value} >> (8 * index));
  return text;
}

// Stored, and with no checksums.
inline std::string zipped(const ZipEntries& entries) {
  using namespace std::string_literals;
  std::string file;
  std::string directory;
  for (const auto& [name, bytes] : entries) {
    const std::string path = "model/" + name;
    const std::string size = little_endian(bytes.size(), 4);
    const std::string facts = std::string(14, '\0') + size + size + little_endian(path.size(), 4);
    directory += "PK\1\2\0\0"s + facts + std::string(10, '\0') + little_endian(file.size(), 4) + path;
    file += "PK\3\4" + facts + path + bytes;
  }
  const std::string count = little_endian(entries.size(), 2);
  return file + directory + "PK\5\6\0\0\0\0"s + count + count + little_endian(directory.size(), 4) +
         little_endian(file.size(), 4) + "\0\0"s;
}

}  // namespace thimble::test
