#include "base/thread_pool.h"

#include <doctest/doctest.h>

#include <filesystem>
#include <fstream>
#include <vector>

namespace thimble::test {

TEST_CASE("a pool does each task once, and never two on one thread at once") {
  for (const int threads : {1, 2, 5}) {
    ThreadPool pool;
    REQUIRE(pool.start(threads).ok());
    std::vector<std::atomic<int>> busy(threads);
    std::atomic<int> clashes = 0;
    for (int round = 0; round < 300; ++round) {
      std::vector<int> done(round % 23);
      pool.run(static_cast<int>(done.size()), [&](int task, int thread) {
        clashes += busy.at(thread)++;
        ++done[task];
        --busy[thread];
      });
      REQUIRE(done == std::vector(done.size(), 1));
    }
    CHECK(clashes == 0);
  }
}

#if defined(__linux__)
TEST_CASE("idle workers go to sleep, and work is still done afterwards") {
  const auto running_threads = [] {
    int count = 0;
    for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
      std::string line;
      std::getline(std::ifstream(task.path() / "stat"), line);
      count += line.find(") R ") != std::string::npos ? 1 : 0;
    }
    return count;
  };
  ThreadPool pool;
  REQUIRE(pool.start(4).ok());
  for (int round = 0; round < 5; ++round) {
    std::atomic<int> done = 0;
    pool.run(8, [&](int /*task*/, int /*thread*/) { ++done; });
    CHECK(done == 8);
    for (int looks = 0; running_threads() > 1; ++looks) REQUIRE(looks < 1'000'000);
  }
}
#endif

TEST_CASE("a pool refuses a number of threads that is out of range") {
  for (const int threads : {-1, 0, ThreadPool::kMaxThreads + 1})
    CHECK(ThreadPool().start(threads).code() == THIMBLE_INVALID_ARGUMENT);
}

}  // namespace thimble::test
