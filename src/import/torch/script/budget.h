// Bounds the work and the stack that a file's code can make an import use.
#pragma once

#include "graph/error.h"

namespace thimble::torch::script {

// Ends the whole import, where an Error may only fail one branch or one guess at the inputs.
struct Fatal {
  Error error;
};

class Budget {
 public:
  static constexpr uint64_t kMostSteps = 20'000'000;
  static constexpr int kDeepest = 300;

  void spend(uint64_t steps) {
    if (steps > kMostSteps - spent_) throw Fatal{Error(unsupported("the model's code takes too many steps to follow"))};
    spent_ += steps;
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
