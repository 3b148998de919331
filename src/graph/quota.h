// Bounds what a file can make one import use, in proportion to its size. docs/limits.md states the figures.
//
// The quota belongs to the thread, so that every reader and pass can reach it. With none in force, nothing is limited.
#pragma once

#include <memory>
#include <set>

#include "base/function_ref.h"
#include "graph/graph.h"

namespace thimble {

// Ends the whole import, where an Error may only fail one node, one branch or one guess at the inputs.
struct Fatal {
  Error error;
};

class Quota {
 public:
  // What it costs to follow one of the source's nodes, or to make one tensor.
  static constexpr uint64_t kNodeSteps = 12;

  // In force as long as it lasts. Tests shrink the fixed part of each limit by `divisor`, here and in those within.
  explicit Quota(uint64_t source_bytes, uint64_t divisor = 1);
  Quota(const Quota&) = delete;
  Quota& operator=(const Quota&) = delete;
  ~Quota();

  // Does the job under this quota, with Fatal thrown as Error.
  template <class Job>
  auto run(const Job& job) const try {
    return job();
  } catch (const Fatal& fatal) {
    throw fatal.error;
  }
  uint64_t source_bytes() const { return source_bytes_; }

  // For another file of the model, which counts once however often it is read.
  static void add_source(const std::string& path, uint64_t bytes);
  // These three throw Fatal.
  static void spend(uint64_t steps);
  // Call it in every recursion.
  static void require_stack();
  // Call it before making something that may be far larger than what it is made from.
  static void require_room(uint64_t bytes);
  // The same constant, with `bytes` counted against the quota until its last copy goes. Throws Fatal.
  static Constant counted(Constant constant, uint64_t bytes);

  // Gives `fold` what constant folding may still use, and takes off the work that it does.
  static Status lend_to_folding(FunctionRef<Status(Allowance&)> fold);

 private:
  Quota* outer_;
  uint64_t divisor_;
  uint64_t source_bytes_;
  std::set<std::string> sources_;
  uint64_t steps_ = 0;
  uint64_t folding_work_ = 0;
  std::shared_ptr<uint64_t> held_bytes_ = std::make_shared<uint64_t>();
  uintptr_t stack_start_;
  uintptr_t stack_end_ = 0;  // found once it matters
};

}  // namespace thimble
