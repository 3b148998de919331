// What one Session, or the folding of one node, may use up: memory, work, and the caller's patience.
#pragma once

#include <atomic>

#include "base/status.h"

namespace thimble {

// For one thread at a time, except that any may cancel.
class Allowance {
 public:
  static constexpr uint64_t kUnlimited = UINT64_MAX;

  void limit_bytes(uint64_t bytes) { max_bytes_ = bytes; }
  void limit_work(uint64_t steps) { work_left_ = steps; }
  uint64_t bytes_held() const { return held_; }
  uint64_t work_left() const { return work_left_; }

  // Fails if this many more cannot be held.
  Status check_room(uint64_t bytes) const;
  void hold(uint64_t bytes) { held_ += bytes; }
  void let_go(uint64_t bytes) { held_ -= bytes; }

  void set_cancelled(bool is_cancelled) { is_cancelled_.store(is_cancelled, std::memory_order_relaxed); }
  bool is_cancelled() const { return is_cancelled_.load(std::memory_order_relaxed); }
  // Fails once cancelled, or if there is not that much work left. A step is about one multiplication.
  Status spend(uint64_t steps);

 private:
  uint64_t max_bytes_ = kUnlimited;
  uint64_t held_ = 0;
  uint64_t work_left_ = kUnlimited;
  std::atomic<bool> is_cancelled_ = false;
};

}  // namespace thimble
