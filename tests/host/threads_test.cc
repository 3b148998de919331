// Eight Sessions of one Model on eight threads. It needs only the runtime, so that little is compiled for TSan.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <atomic>
#include <thread>

#include "driver.h"

namespace thimble::test {
namespace {

constexpr int kSessions = 8;

// Each session has its own backend, threads and order of shapes.
std::string answers(const Model& model, int which) {
  Session session(model, {which == 7 ? "reference" : "cpu", 1 + which % 3, THIMBLE_TESTED_ISA});
  std::string all;
  for (int run = 0; run < 3; ++run) {
    check(Inputs(model, 3 + (which + run) % 4 * 20).run(session.handle()));
    all += answer_of(session);
  }
  return all;
}

}  // namespace

TEST_CASE("eight sessions on eight threads give the serial answers") {
  for (const std::string& path : compiled_models()) {
    INFO(path);
    std::string together[kSessions];
    std::vector<std::thread> threads;
    for (const Model shared(path.c_str()); threads.size() < kSessions;) {
      // Whichever thread ends last frees the model.
      threads.emplace_back([&together, shared, which = std::ssize(threads)] {
        together[which] = answers(shared, static_cast<int>(which));
      });
    }
    for (std::thread& thread : threads) thread.join();
    const Model alone(path.c_str());
    for (int which = 0; which < kSessions; ++which) CHECK((together[which] == answers(alone, which)));
  }
}

TEST_CASE("other threads may cancel a session, and one that calls it at the same time gets an error") {
  const Model model("tests/models/version_2.thimble");
  const Inputs inputs(model, 64);
  Session session(model, {"cpu", 2, THIMBLE_TESTED_ISA});
  check(inputs.run(session.handle()));
  const std::string answer = answer_of(session);
  std::atomic<int> cancelled = 0;
  std::atomic<int> refused = 0;
  const auto keep_running = [&] {
    while (cancelled < 20 || refused < 20) {
      thimble_status* status = thimble_session_run(session.handle());
      cancelled += thimble_status_code(status) == THIMBLE_CANCELLED ? 1 : 0;
      refused += thimble_status_code(status) == THIMBLE_INVALID_ARGUMENT ? 1 : 0;
      thimble_status_free(status);
      session.cancel();
    }
  };
  std::thread other(keep_running);
  keep_running();
  other.join();
  session.run();
  CHECK((answer_of(session) == answer));
}

}  // namespace thimble::test
