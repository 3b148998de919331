#include "graph/quota.h"

#include "graph/stack.h"

namespace thimble {
namespace {

// A limit is a fixed part, and so much for each byte of the model's files.
struct Limit {
  uint64_t at(uint64_t source_bytes, uint64_t divisor) const { return fixed / divisor + per_byte * source_bytes; }

  uint64_t fixed;
  uint64_t per_byte;
};

constexpr Limit kSteps = {50'000'000, 1};
// 4-bit weights that are scaled in blocks take about 40 times their size on the way to float.
constexpr Limit kBytes = {512 << 20, 64};
constexpr Limit kFoldedBytes = {256 << 20, 48};
constexpr Limit kFoldingWork = {1 << 27, 64};
// Importers need shape arithmetic folded whatever else has been.
constexpr uint64_t kAlwaysLent = 4096;

// Asking where the stack ends can be slow, and most imports stay within this.
constexpr uintptr_t kUncheckedStack = 32 << 10;
constexpr uintptr_t kAssumedStack = 448 << 10;
// For the deepest call between two checks, and for throwing.
constexpr uintptr_t kSpareStack = 96 << 10;

thread_local Quota* current = nullptr;

uintptr_t stack_place() { return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)); }

uint64_t left_of(uint64_t limit, uint64_t used) { return limit - std::min(limit, used); }

}  // namespace

Quota::Quota(uint64_t source_bytes, uint64_t divisor)
    : outer_(std::exchange(current, this)),
      divisor_(outer_ != nullptr ? outer_->divisor_ : divisor),
      source_bytes_(source_bytes),
      stack_start_(stack_place()) {}

Quota::~Quota() { current = outer_; }

void Quota::add_source(const std::string& path, uint64_t bytes) {
  if (current != nullptr && current->sources_.insert(path).second) current->source_bytes_ += bytes;
}

void Quota::spend(uint64_t steps) {
  if (current == nullptr) return;
  const uint64_t limit = kSteps.at(current->source_bytes_, current->divisor_);
  if (steps > left_of(limit, current->steps_)) {
    throw Fatal{Error(unsupported("with its calls and loops expanded, the model takes too many steps to import"))};
  }
  current->steps_ += steps;
  require_stack();
}

void Quota::require_stack() {
  const uintptr_t place = stack_place();
  if (current == nullptr || place + kUncheckedStack > current->stack_start_) return;
  if (current->stack_end_ == 0) current->stack_end_ = stack_end(place);
  if (current->stack_end_ == 0) current->stack_end_ = current->stack_start_ - kAssumedStack;
  if (place < current->stack_end_ + kSpareStack) {
    throw Fatal{Error(unsupported("the model's calls or data nest too deeply for this thread's stack"))};
  }
}

void Quota::require_room(uint64_t bytes) {
  if (current == nullptr) return;
  const uint64_t limit = kBytes.at(current->source_bytes_, current->divisor_);
  if (bytes > left_of(limit, *current->held_bytes_)) {
    throw Fatal{Error(unsupported("unpacked, the model is past the limit of {} bytes for one of {} bytes", limit,
                                  current->source_bytes_))};
  }
}

Constant Quota::counted(Constant constant, uint64_t bytes) {
  if (current == nullptr) return constant;
  require_room(bytes);
  *current->held_bytes_ += bytes;
  const auto let_go = [owner = constant.owner, held = current->held_bytes_, bytes](const void* /*data*/) {
    *held -= bytes;
  };
  return {constant.bytes, std::shared_ptr<const void>(constant.bytes.data(), let_go)};
}

Status Quota::lend_to_folding(FunctionRef<Status(Allowance&)> fold) {
  Allowance allowance;
  if (current == nullptr) return fold(allowance);
  const auto left = [](const Limit& limit, uint64_t used) {
    return kAlwaysLent + left_of(limit.at(current->source_bytes_, current->divisor_), used);
  };
  const uint64_t work = left(kFoldingWork, current->folding_work_);
  allowance.limit_work(work);
  allowance.limit_bytes(left(kFoldedBytes, *current->held_bytes_));
  Status status = fold(allowance);
  current->folding_work_ += work - allowance.work_left();
  return status;
}

}  // namespace thimble
