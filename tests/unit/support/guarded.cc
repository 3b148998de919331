#include "support/guarded.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <sys/mman.h>
#endif

#include <algorithm>

#include "base/shape.h"

namespace thimble::test {
namespace {

// A whole number of pages on any system.
constexpr size_t kGuard = 1 << 16;
constexpr std::byte kPattern{0xA5};

}  // namespace

Guarded::Guarded(size_t size, bool guard_end) : usable_(round_up(size + 256, kGuard)), size_(size) {
#ifdef _WIN32
  pages_ = static_cast<std::byte*>(VirtualAlloc(nullptr, usable_ + 2 * kGuard, MEM_RESERVE, PAGE_NOACCESS));
  VirtualAlloc(pages_ + kGuard, usable_, MEM_COMMIT, PAGE_READWRITE);
#else
  pages_ = static_cast<std::byte*>(mmap(nullptr, usable_ + 2 * kGuard, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(pages_ + kGuard, usable_, PROT_READ | PROT_WRITE);
#endif
  std::fill_n(pages_ + kGuard, usable_, kPattern);
  data_ = pages_ + kGuard + (guard_end ? usable_ - size : 0);
}

Guarded::~Guarded() {
#ifdef _WIN32
  VirtualFree(pages_, 0, MEM_RELEASE);
#else
  munmap(pages_, usable_ + 2 * kGuard);
#endif
}

bool Guarded::is_pattern_whole() const {
  const auto is_whole = [](const std::byte* first, const std::byte* end) {
    return std::all_of(first, end, [](std::byte value) { return value == kPattern; });
  };
  const std::byte* start = pages_ + kGuard;
  return is_whole(data_ - std::min<ptrdiff_t>(data_ - start, 256), data_) &&
         is_whole(data_ + size_, data_ + size_ + std::min<ptrdiff_t>(start + usable_ - data_ - size_, 256));
}

}  // namespace thimble::test
