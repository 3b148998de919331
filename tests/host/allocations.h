// Counts the program's allocations, and makes them fail.
#pragma once

#include <cstdint>

namespace thimble::test::allocations {

// Of all that have been asked for.
uint64_t count();
// Of those that are not freed.
int64_t bytes();

// As long as it lasts, the allocation after the next `spared` fails, and with `lasts` so do all after that one.
class Failure {
 public:
  Failure(uint64_t spared, bool lasts);
  Failure(const Failure&) = delete;
  Failure& operator=(const Failure&) = delete;
  ~Failure();

  bool has_happened() const { return count() > first_; }

 private:
  uint64_t first_;
};

}  // namespace thimble::test::allocations
