// The runtime allocates with posix_memalign, which the linker sends here, and the compiler half with operator new.
#include "allocations.h"

#include <malloc.h>

#include <atomic>
#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <new>

extern "C" int __real_posix_memalign(void** block, size_t alignment, size_t size);
extern "C" void __real_free(void* block);

namespace thimble::test::allocations {
namespace {

std::atomic<uint64_t> asked = 0;
std::atomic<int64_t> held = 0;
uint64_t first_failure = 0;
uint64_t failures = 0;

void* allocate(size_t alignment, size_t size) {
  void* block = nullptr;
  if (asked++ - first_failure < failures || __real_posix_memalign(&block, alignment, size) != 0) return nullptr;
  held += static_cast<int64_t>(malloc_usable_size(block));
  return block;
}

void release(void* block) {
  held -= static_cast<int64_t>(malloc_usable_size(block));
  __real_free(block);
}

}  // namespace

uint64_t count() { return asked; }
int64_t bytes() { return held; }

Failure::Failure(uint64_t spared, bool lasts) : first_(asked + spared) {
  first_failure = first_;
  failures = lasts ? UINT32_MAX : 1;
}

Failure::~Failure() { failures = 0; }

}  // namespace thimble::test::allocations

using thimble::test::allocations::allocate;
using thimble::test::allocations::release;

extern "C" int __wrap_posix_memalign(void** block, size_t alignment, size_t size) {
  *block = allocate(alignment, size);
  return *block != nullptr ? 0 : ENOMEM;
}

extern "C" void __wrap_free(void* block) { release(block); }

// The C++ library's own code must come here too.
#pragma GCC visibility push(default)
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return allocate(alignof(std::max_align_t), size);
}

void* operator new(size_t size) {
  void* block = operator new(size, std::nothrow);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void operator delete(void* block) noexcept { release(block); }
void operator delete(void* block, size_t /*size*/) noexcept { release(block); }
#pragma GCC visibility pop
