// Memory that shows any access outside it.
#pragma once

#include <cstddef>

namespace thimble::test {

// One end touches a page that cannot be read or written, and the other has a pattern beyond it.
class Guarded {
 public:
  Guarded(size_t size, bool guard_end);
  Guarded(const Guarded&) = delete;
  Guarded& operator=(const Guarded&) = delete;
  ~Guarded();

  std::byte* data() const { return data_; }
  bool is_pattern_whole() const;

 private:
  std::byte* pages_;
  size_t usable_;
  std::byte* data_;
  size_t size_;
};

}  // namespace thimble::test
