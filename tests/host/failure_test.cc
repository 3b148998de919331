// The failure of any allocation is an error, which leaks nothing and leaves a Session usable.
#include <doctest/doctest.h>

#include "allocations.h"
#include "driver.h"

namespace thimble::test {
namespace {

using Call = std::function<thimble_status*()>;

// Fails one allocation of the call, or all from that one on. False if the call makes no more than `spared`.
bool fail_call(uint64_t spared, bool lasts, const Call& call, thimble_code& code) {
  const allocations::Failure failure(spared, lasts);
  thimble_status* status = call();
  code = thimble_status_code(status);
  thimble_status_free(status);
  return failure.has_happened();
}

// For a call that keeps nothing. It may succeed, as when all that is lost is a hint in a message.
void fail_in_turn(const Call& call, uint64_t most_tries) {
  check(call());
  const uint64_t before = allocations::count();
  check(call());
  const uint64_t count = allocations::count() - before;
  for (uint64_t spared = 0; spared < count; spared += 1 + count / most_tries) {
    for (const bool lasts : {false, true}) {
      const int64_t held = allocations::bytes();
      thimble_code code = THIMBLE_OK;
      fail_call(spared, lasts, call, code);
      const int64_t leaked = allocations::bytes() - held;
      INFO("allocation ", spared, " of ", count, std::string(lasts ? " and all after" : ""));
      REQUIRE((code == THIMBLE_OK || code == THIMBLE_OUT_OF_MEMORY));
      REQUIRE(leaked == 0);
    }
  }
}

thimble_status* open_and_free(const std::string& path) {
  thimble_model* model = nullptr;
  thimble_status* status = thimble_model_open(path.c_str(), nullptr, &model);
  thimble_model_free(model);
  return status;
}

}  // namespace

TEST_CASE("each allocation of opening a .thimble file and making a session may fail") {
  for (const std::string& path : compiled_models()) {
    INFO(path);
    fail_in_turn([&] { return open_and_free(path); }, UINT32_MAX);
    const Model model(path.c_str());
    thimble_session_options options = {};
    options.struct_size = sizeof(options);
    options.threads = 3;
    const auto create_and_free = [&] {
      thimble_session* session = nullptr;
      thimble_status* status = thimble_session_create(model.handle(), &options, &session);
      thimble_session_free(session);
      return status;
    };
    fail_in_turn(create_and_free, UINT32_MAX);
  }
}

TEST_CASE("allocations of an import may fail") {
  // Not .pt2, since the JSON library allocates in its destructors.
  for (const char* reader : {"tflite", "tensorflow", "onnx", "torchscript"}) {
    const std::string path = *files_in(std::string("tests/fuzz/seeds/") + reader).begin();
    INFO(path);
    fail_in_turn([&] { return open_and_free(path); }, 150);
  }
}

TEST_CASE("each allocation of a run may fail, and the session then gives the answers that it would have") {
  uint64_t failures = 0;
  for (const std::string& path : compiled_models()) {
    for (const char* backend : {"cpu", "reference"}) {
      // The second run is on larger inputs, where the model allows, and on the state that the first left.
      const Inputs inputs[] = {{Model(path.c_str()), 3}, {Model(path.c_str()), 9}};
      Session unharmed(Model(path.c_str()), {backend});
      std::vector<std::string> answers;
      for (const Inputs& given : inputs) {
        check(given.run(unharmed.handle()));
        answers.push_back(answer_of(unharmed));
      }
      for (const bool lasts : {false, true}) {
        for (uint64_t spared = 0, failed = 1; failed != 0; ++spared, failures += failed) {
          INFO(path, " on ", std::string(backend), ", allocation ", spared);
          // A new Model, so that its weights are yet to be repacked.
          Session session(Model(path.c_str()), {backend});
          failed = 0;
          for (size_t run = 0; run < answers.size(); ++run) {
            thimble_code code = THIMBLE_OK;
            failed += fail_call(spared, lasts, [&] { return inputs[run].run(session.handle()); }, code) ? 1 : 0;
            REQUIRE((code == THIMBLE_OK || code == THIMBLE_OUT_OF_MEMORY));
            if (code != THIMBLE_OK) check(inputs[run].run(session.handle()));
            REQUIRE((answer_of(session) == answers[run]));
          }
        }
      }
    }
  }
  MESSAGE(failures, " runs met a failure");
  CHECK(failures > 500);
}

}  // namespace thimble::test
