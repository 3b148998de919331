// Threads that share loops with their owner, and sleep when there are none.
#pragma once

#include <atomic>

#include "base/function_ref.h"
#include "base/memory.h"

namespace thimble {

class ThreadPool {
 public:
  static constexpr int kMaxThreads = 256;
  // `thread` is below size(), and no two calls have the same one at once.
  using Work = FunctionRef<void(int task, int thread)>;

  ThreadPool() = default;
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  // The caller counts as one. Call once.
  Status start(int threads);
  int size() const { return static_cast<int>(lanes_.size()); }

  // Does tasks [0, count). Each thread starts on its own even share, so that it finds the rows that it wrote in the
  // last loop still in its cache, and then helps the others. Nothing waits for a thread that is asleep.
  void run(int count, Work work) {
    if (count > 1 && size() > 1) {
      share(count, work);
    } else {
      for (int task = 0; task < count; ++task) work(task, 0);
    }
  }

 private:
  enum class State : uint8_t { kIdle, kOffered, kTaken, kStop };

  // One thread's share of the loop, on its own cache line.
  struct alignas(os::kAlignment) Lane {
    std::atomic<State> state = State::kIdle;
    std::atomic<int> next = 0;
    int end = 0;
    int lanes_in_use = 0;
    const Work* work = nullptr;
    ThreadPool* pool = nullptr;
    os::Thread* thread = nullptr;
  };

  void share(int count, const Work& work);
  void drain(int thread);
  void serve(Lane& lane);
  void await_offer(const Lane& lane);
  void wake_sleepers();

  Array<Lane> lanes_;
  os::Monitor* monitor_ = nullptr;
  std::atomic<bool> has_sleepers_ = false;
};

}  // namespace thimble
