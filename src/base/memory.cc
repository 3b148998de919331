#include "base/memory.h"

namespace thimble {
namespace {

// A block in place of one of `replaced` bytes, which the caller then releases.
Status allocate(Allowance* allowance, uint64_t bytes, size_t replaced, void*& block) {
  if (allowance != nullptr) THIMBLE_TRY(allowance->check_room(bytes - replaced));
  block = bytes <= SIZE_MAX / 2 ? os::allocate(static_cast<size_t>(bytes)) : nullptr;
  if (block == nullptr) return Status::make(THIMBLE_OUT_OF_MEMORY, "out of memory for {} bytes", {bytes});
  if (allowance != nullptr) allowance->hold(bytes - replaced);
  return {};
}

}  // namespace

Status Buffer::reserve(uint64_t bytes) {
  if (data_ != nullptr && bytes <= capacity_) return {};
  void* block = nullptr;
  THIMBLE_TRY(allocate(allowance_, bytes, capacity_, block));
  os::release(data_);
  data_ = static_cast<std::byte*>(block);
  capacity_ = static_cast<size_t>(bytes);
  os::will_write(data_, capacity_);
  return {};
}

void Buffer::release() {
  if (allowance_ != nullptr) allowance_->let_go(capacity_);
  os::release(std::exchange(data_, nullptr));
  capacity_ = 0;
}

void Buffer::charge_to(Allowance* allowance) {
  if (allowance_ != nullptr) allowance_->let_go(capacity_);
  allowance_ = allowance;
  if (allowance_ != nullptr) allowance_->hold(capacity_);
}

struct alignas(16) Pool::Chunk {
  Chunk* next;
  size_t capacity;
};

void Pool::release() {
  while (first_ != nullptr) {
    if (allowance_ != nullptr) allowance_->let_go(sizeof(Chunk) + first_->capacity);
    os::release(std::exchange(first_, first_->next));
  }
  reset();
}

void Pool::reset() {
  current_ = first_;
  used_ = 0;
}

Status Pool::take(size_t bytes, void*& objects) {
  if (bytes > kMaxBytes) return Status::out_of_memory();
  bytes = round_up(bytes, kAlignment);
  while (current_ == nullptr || bytes > current_->capacity - used_) {
    Chunk*& next = current_ == nullptr ? first_ : current_->next;
    if (next == nullptr) {
      // Doubling keeps the chunks few, however the requests vary.
      const size_t capacity = std::max(bytes, current_ == nullptr ? 512 : std::min(2 * current_->capacity, kMaxBytes));
      void* block = nullptr;
      THIMBLE_TRY(allocate(allowance_, sizeof(Chunk) + capacity, 0, block));
      next = new (block) Chunk{nullptr, capacity};
    }
    current_ = next;
    used_ = 0;
  }
  objects = reinterpret_cast<std::byte*>(current_ + 1) + std::exchange(used_, used_ + bytes);
  return {};
}

}  // namespace thimble
