// Reading numbers from a file's bytes.
#pragma once

#include <cstdint>
#include <string_view>

namespace thimble::cli {

// The unsigned number in `count` bytes, at most 4. Bytes past the end count as zero.
inline uint32_t number_at(std::string_view bytes, uint64_t offset, size_t count, bool is_big_endian = false) {
  uint32_t number = 0;
  for (size_t place = 0; place < count && offset + place < bytes.size(); ++place) {
    const uint32_t byte = static_cast<uint8_t>(bytes[static_cast<size_t>(offset + place)]);
    number |= byte << (8 * (is_big_endian ? count - 1 - place : place));
  }
  return number;
}

}  // namespace thimble::cli
