#include "base/thread_pool.h"

#include "base/float_mode.h"

namespace thimble {
namespace {

// Long enough to bridge the serial steps of a run, and short enough not to matter to a battery.
constexpr int64_t kSpinNanoseconds = 300'000;
constexpr int kSpinsPerCheck = 256;

void relax() {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__) || defined(__arm__)
  __asm__ volatile("yield");
#endif
}

}  // namespace

ThreadPool::~ThreadPool() {
  for (Lane& lane : lanes_) lane.state = State::kStop;
  wake_sleepers();
  for (const Lane& lane : lanes_) {
    if (lane.thread != nullptr) os::join_thread(lane.thread);
  }
  os::destroy_monitor(monitor_);
}

Status ThreadPool::start(int threads) {
  THIMBLE_REQUIRE(threads >= 1 && threads <= kMaxThreads, "the number of threads must be from 1 to {}, not {}",
                  kMaxThreads, threads);
  THIMBLE_TRY(lanes_.create(threads));
  monitor_ = os::create_monitor();
  if (monitor_ == nullptr) return Status::out_of_memory();
  for (Lane& lane : lanes_.span().subspan(1)) {
    lane.pool = this;
    lane.thread =
        os::start_thread([](void* own) { static_cast<Lane*>(own)->pool->serve(*static_cast<Lane*>(own)); }, &lane);
    if (lane.thread == nullptr) return Status::make(THIMBLE_OUT_OF_MEMORY, "cannot start {} threads", {threads});
  }
  return {};
}

void ThreadPool::share(int count, const Work& work) {
  const int used = std::min(count, size());
  for (int index = 0, first = 0; index < used; ++index) {
    Lane& lane = lanes_[index];
    lane.next.store(first, std::memory_order_relaxed);
    lane.end = first += (count - first) / (used - index);
    lane.lanes_in_use = used;
    lane.work = &work;
  }
  for (int index = 1; index < used; ++index) lanes_[index].state = State::kOffered;
  wake_sleepers();
  drain(0);
  for (int index = 1; index < used; ++index) {
    std::atomic<State>& state = lanes_[index].state;
    State seen = State::kOffered;
    if (state.load(std::memory_order_relaxed) == seen && state.compare_exchange_strong(seen, State::kIdle)) continue;
    for (unsigned spins = 1; state.load(std::memory_order_acquire) != State::kIdle; ++spins) {
      // With more threads than cores, the one awaited may need this core.
      spins % kSpinsPerCheck == 0 ? os::yield_thread() : relax();
    }
  }
}

void ThreadPool::drain(int thread) {
  const Work work = *lanes_[thread].work;
  const int used = lanes_[thread].lanes_in_use;
  for (int turn = 0; turn < used; ++turn) {
    Lane& lane = lanes_[thread + turn < used ? thread + turn : thread + turn - used];
    while (lane.next.load(std::memory_order_relaxed) < lane.end) {
      const int task = lane.next.fetch_add(1, std::memory_order_relaxed);
      if (task < lane.end) work(task, thread);
    }
  }
}

void ThreadPool::serve(Lane& lane) {
  const KernelFloatMode mode;
  for (;;) {
    await_offer(lane);
    State seen = State::kOffered;
    if (lane.state.compare_exchange_strong(seen, State::kTaken)) {
      drain(static_cast<int>(&lane - lanes_.begin()));
      lane.state.store(State::kIdle, std::memory_order_release);
    } else if (seen == State::kStop) {
      return;
    }
  }
}

void ThreadPool::await_offer(const Lane& lane) {
  int64_t deadline = 0;
  for (unsigned spins = 1; lane.state.load(std::memory_order_relaxed) == State::kIdle; ++spins) {
    relax();
    if (spins % kSpinsPerCheck != 0) continue;
    const int64_t now = os::now_nanoseconds();
    if (deadline == 0) deadline = now + kSpinNanoseconds;
    if (now < deadline) continue;
    os::lock(monitor_);
    has_sleepers_ = true;
    if (lane.state == State::kIdle) os::wait(monitor_);
    os::unlock(monitor_);
    // The offer that woke it may be gone, but more are likely.
    deadline = 0;
  }
}

void ThreadPool::wake_sleepers() {
  if (!has_sleepers_) return;
  os::lock(monitor_);
  has_sleepers_ = false;
  os::wake_all(monitor_);
  os::unlock(monitor_);
}

}  // namespace thimble
