#include "base/memory.h"

namespace thimble {

Status Buffer::reserve(uint64_t bytes) {
  if (data_ != nullptr && bytes <= capacity_) return {};
  void* block = bytes <= SIZE_MAX / 2 ? os::allocate(static_cast<size_t>(bytes)) : nullptr;
  if (block == nullptr) return Status::make(THIMBLE_OUT_OF_MEMORY, "out of memory for {} bytes", {bytes});
  os::release(data_);
  data_ = static_cast<std::byte*>(block);
  capacity_ = static_cast<size_t>(bytes);
  return {};
}

struct alignas(16) Pool::Chunk {
  Chunk* next;
  size_t capacity;
};

Pool::~Pool() {
  while (first_ != nullptr) os::release(std::exchange(first_, first_->next));
}

void Pool::reset() {
  current_ = first_;
  used_ = 0;
}

void* Pool::take(size_t bytes) {
  bytes = round_up(bytes, kAlignment);
  while (current_ == nullptr || bytes > current_->capacity - used_) {
    Chunk*& next = current_ == nullptr ? first_ : current_->next;
    if (next == nullptr) {
      // Doubling keeps the chunks few, however the requests vary.
      const size_t capacity = std::max(bytes, current_ == nullptr ? 512 : std::min(2 * current_->capacity, kMaxBytes));
      void* block = os::allocate(sizeof(Chunk) + capacity);
      if (block == nullptr) return nullptr;
      next = new (block) Chunk{nullptr, capacity};
    }
    current_ = next;
    used_ = 0;
  }
  return reinterpret_cast<std::byte*>(current_ + 1) + std::exchange(used_, used_ + bytes);
}

}  // namespace thimble
