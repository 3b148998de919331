// Memory for outputs, which is used again only once Python has let go of it.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <new>

namespace thimble::python {

class Block {
 public:
  explicit Block(size_t bytes) : data_(operator new(bytes, kAlignment)), bytes_(bytes) {}
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block() { operator delete(data_, kAlignment); }

  void* data() const { return data_; }
  size_t bytes() const { return bytes_; }

 private:
  static constexpr std::align_val_t kAlignment{64};

  void* data_;
  size_t bytes_;
};

// Fresh memory costs a fault for each page, which can take longer than the model does.
class Recycler {
 public:
  // One that nothing else refers to.
  std::shared_ptr<Block> take(size_t bytes) {
    for (const std::shared_ptr<Block>& block : recent_) {
      if (block.use_count() != 1 || block->bytes() != bytes) continue;
      // Its last reader may have been another thread.
      std::atomic_thread_fence(std::memory_order_acquire);
      return block;
    }
    recent_[1] = std::move(recent_[0]);
    return recent_[0] = std::make_shared<Block>(bytes);
  }

 private:
  // In `y = session.run(x)`, the last result lives until the next is made.
  std::array<std::shared_ptr<Block>, 2> recent_;
};

}  // namespace thimble::python
