#include "base/allowance.h"

namespace thimble {

Status Allowance::check_room(uint64_t bytes) const {
  if (max_bytes_ == kUnlimited || (bytes <= max_bytes_ && held_ <= max_bytes_ - bytes)) return {};
  return Status::make(THIMBLE_OUT_OF_MEMORY, "{} more bytes would pass the memory_limit of {}, with {} in use",
                      {bytes, max_bytes_, held_});
}

Status Allowance::spend(uint64_t steps) {
  if (is_cancelled() || steps > work_left_) return Status::make(THIMBLE_CANCELLED, "cancelled", {});
  if (work_left_ != kUnlimited) work_left_ -= steps;
  return {};
}

}  // namespace thimble
