// Bounds the work and the stack of one pass through a file's code. The Quota bounds all passes together.
#pragma once

#include "graph/quota.h"

namespace thimble::torch::script {

class Budget {
 public:
  static constexpr uint64_t kMostSteps = 20'000'000;
  static constexpr int kDeepest = 300;

  void spend(uint64_t steps) {
    if (steps > kMostSteps - spent_) throw Fatal{Error(unsupported("the model's code takes too many steps to follow"))};
    spent_ += steps;
    Quota::spend(steps);
  }

  // One level of any recursion, as long as it lasts.
  class Level {
   public:
    explicit Level(Budget& budget) : depth_(budget.depth_) {
      budget.spend(1);
      if (depth_ == kDeepest)
        throw Fatal{Error(unsupported("the model's calls or data nest too deeply, or hold themselves"))};
      ++depth_;
    }
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { --depth_; }

   private:
    int& depth_;
  };

 private:
  uint64_t spent_ = 0;
  int depth_ = 0;
};

}  // namespace thimble::torch::script
