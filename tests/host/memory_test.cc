// Memory stays flat from run to run and from shape to shape, and Sessions share their Model's weights.
#include <doctest/doctest.h>

#include "allocations.h"
#include "api/models.h"
#include "driver.h"

namespace thimble::test {
namespace {

// How many allocations these runs make, once two have gone before.
uint64_t allocations_of_runs(const Model& model, int runs) {
  const Inputs inputs(model, 3);
  Session session(model);
  for (int run = 0; run < 2; ++run) check(inputs.run(session.handle()));
  const uint64_t before = allocations::count();
  for (int run = 0; run < runs; ++run) check(inputs.run(session.handle()));
  return allocations::count() - before;
}

}  // namespace

TEST_CASE("a million runs allocate nothing") {
  for (const api_test::File& file : {api_test::arithmetic_model(), api_test::counter_model()}) {
    CHECK(allocations_of_runs(Model::from_memory(file), 1'000'000) == 0);
  }
}

TEST_CASE("memory is flat over many runs of loops, lists and strings") {
  for (const std::string& path : compiled_models()) {
    const Model model(path.c_str());
    const Inputs inputs(model, 3);
    Session session(model);
    const auto bytes_after = [&](int runs) {
      for (int run = 0; run < runs; ++run) check(inputs.run(session.handle()));
      return allocations::bytes();
    };
    const int64_t settled = bytes_after(10);
    const int64_t growth = bytes_after(500) - settled;
    INFO(path);
    // The C library may round blocks of one size differently.
    CHECK(growth < 500);
  }
}

TEST_CASE("after the largest input, a thousand other shapes take no more memory") {
  const Model model("tests/models/version_2.thimble");
  Session session(model);
  const std::vector<float> x(size_t{8} * 43 * 28);
  const auto run = [&](int64_t height, int64_t width) {
    session.set_input(0, std::span(x).first(static_cast<size_t>(8 * height * width)), {1, 8, height, width});
    session.run();
  };
  run(43, 28);
  const int64_t after_largest = allocations::bytes();
  for (int shape = 0; shape < 1000; ++shape) run(3 + shape * 7 % 40, 3 + shape / 40);
  CHECK(allocations::bytes() - after_largest < 16'000);
}

TEST_CASE("eight sessions hold one copy of 16 MB of float16 weights") {
  const api_test::File file = api_test::half_weights_model(2048, 4096);
  const Model model = Model::from_memory(file);
  const Inputs inputs(model, 1);
  std::vector<Session> sessions;
  int64_t with_one = 0;
  for (int count = 1; count <= 8; ++count) {
    check(inputs.run(sessions.emplace_back(model).handle()));
    CHECK(sessions.back().output(0).as<float>().back() == 2048);
    if (count == 1) with_one = allocations::bytes();
  }
  CHECK(allocations::bytes() - with_one < 7 * 256'000);
}

}  // namespace thimble::test
