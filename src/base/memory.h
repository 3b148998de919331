// Owners of memory whose allocation can fail without an exception. Each may count against an Allowance, which must
// outlast it.
#pragma once

#include <memory>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

#include "base/allowance.h"
#include "base/os.h"
#include "base/status.h"

namespace thimble {

// Aligned bytes that only grow.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(Allowance* allowance) : allowance_(allowance) {}
  Buffer(Buffer&& other) noexcept : allowance_(other.allowance_) { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Buffer() { release(); }

  // Growing loses the contents. Afterwards data() is not null.
  Status reserve(uint64_t bytes);
  void release();
  std::byte* data() const { return data_; }
  size_t capacity() const { return capacity_; }

  void charge_to(Allowance* allowance);
  Allowance* allowance() const { return allowance_; }

 private:
  void swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(capacity_, other.capacity_);
    std::swap(allowance_, other.allowance_);
  }

  std::byte* data_ = nullptr;
  size_t capacity_ = 0;
  Allowance* allowance_ = nullptr;
};

// A fixed number of objects.
template <class T>
class Array {
 public:
  Array() = default;
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  ~Array() { std::destroy_n(begin(), size_); }

  // Call once.
  Status create(size_t count, Allowance* allowance = nullptr) {
    buffer_.charge_to(allowance);
    THIMBLE_TRY(buffer_.reserve(uint64_t{count} * sizeof(T)));
    for (; size_ < count; ++size_) new (begin() + size_) T();
    return {};
  }

  size_t size() const { return size_; }
  T* begin() const { return reinterpret_cast<T*>(buffer_.data()); }
  T* end() const { return begin() + size_; }
  T& operator[](size_t index) const { return begin()[index]; }
  std::span<T> span() const { return {begin(), size_}; }

 private:
  Buffer buffer_;
  size_t size_ = 0;
};

// Hands out memory that is all taken back at once. Work that repeats after a reset() allocates nothing.
class Pool {
 public:
  Pool() = default;
  explicit Pool(Allowance* allowance) : allowance_(allowance) {}
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() { release(); }

  // Call before the first make.
  void charge_to(Allowance* allowance) { allowance_ = allowance; }
  Allowance* allowance() const { return allowance_; }

  // Points `objects` at `count` value-initialized objects.
  template <class T>
  Status make(T*& objects, uint64_t count = 1) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= kAlignment);
    void* block = nullptr;
    THIMBLE_TRY(take(count <= kMaxBytes / sizeof(T) ? static_cast<size_t>(count) * sizeof(T) : SIZE_MAX, block));
    objects = static_cast<T*>(block);
    std::uninitialized_value_construct_n(objects, count);
    return {};
  }

  template <class T>
  Status make(std::span<T>& objects, uint64_t count) {
    T* first = nullptr;
    THIMBLE_TRY(make(first, count));
    objects = {first, static_cast<size_t>(count)};
    return {};
  }

  void reset();
  // Also gives the memory back to the system.
  void release();

 private:
  struct Chunk;
  static constexpr size_t kAlignment = 16;
  static constexpr size_t kMaxBytes = SIZE_MAX / 4;

  Status take(size_t bytes, void*& objects);

  Chunk* first_ = nullptr;
  Chunk* current_ = nullptr;
  size_t used_ = 0;
  Allowance* allowance_ = nullptr;
};

struct Destroy {
  template <class T>
  void operator()(T* object) const {
    object->~T();
    os::release(object);
  }
};

template <class T>
using Owned = std::unique_ptr<T, Destroy>;

template <class T, class... Args>
Status make_owned(Owned<T>& owner, Args&&... args) {
  void* block = os::allocate(sizeof(T));
  if (block == nullptr) return Status::out_of_memory();
  owner.reset(new (block) T(std::forward<Args>(args)...));
  return {};
}

// Unlike memcpy, takes null pointers when there is nothing to copy.
inline void copy_bytes(void* to, const void* from, size_t bytes) {
  if (bytes != 0) __builtin_memcpy(to, from, bytes);
}

}  // namespace thimble
