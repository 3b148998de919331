#include "backends/plugin/library_file.h"

#include "base/memory.h"

namespace thimble::plugin {
namespace {

// Where the fields that say how much of an ELF file is mapped lie, for this machine's word size.
constexpr bool kIs64 = sizeof(void*) == 8;
constexpr size_t kClass = 4;
constexpr size_t kTableOffset = kIs64 ? 32 : 28;
constexpr size_t kEntrySize = kIs64 ? 54 : 42;
constexpr size_t kEntryCount = kIs64 ? 56 : 44;
constexpr size_t kSegmentOffset = kIs64 ? 8 : 4;
constexpr size_t kSegmentBytes = kIs64 ? 32 : 16;

// 0 past the end, which the loader notices for itself.
template <class T>
T field(std::span<const std::byte> file, uint64_t at) {
  T value = 0;
  if (at < file.size() && file.size() - at >= sizeof(T)) copy_bytes(&value, file.data() + at, sizeof(T));
  return value;
}

// The loader maps segments without a look at the file's size, and faults when it reads past the end.
bool is_cut_short(std::span<const std::byte> file) {
  constexpr uint32_t kElfMagic = 0x464C457F;
  if (field<uint32_t>(file, 0) != kElfMagic || field<uint8_t>(file, kClass) != (kIs64 ? 2 : 1)) return false;
  uint64_t entry = field<size_t>(file, kTableOffset);
  for (int left = field<uint16_t>(file, kEntryCount); left > 0; --left, entry += field<uint16_t>(file, kEntrySize)) {
    const auto offset = field<size_t>(file, entry + kSegmentOffset);
    const auto bytes = field<size_t>(file, entry + kSegmentBytes);
    if (bytes != 0 && (offset > file.size() || bytes > file.size() - offset)) return true;
  }
  return false;
}

}  // namespace

Status open_library_file(const char* path, os::Library*& library) {
  std::span<const std::byte> file;
  THIMBLE_TRY(os::map_file(path, file));
  const bool is_short = is_cut_short(file);
  os::unmap_file(file);
  if (is_short) return Status::make(THIMBLE_IO_ERROR, "cannot load the library: {}", {"it is cut short"});
  return os::open_library(path, library);
}

}  // namespace thimble::plugin
