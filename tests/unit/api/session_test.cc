// Running models through the C ABI, by way of the C++ header.
#include <array>
#include <cfenv>
#include <limits>
#include <thread>

#include "api/checks.h"

namespace api_test {
namespace {

using thimble::Model;
using thimble::Session;

void check_refused(const std::function<void()>& action, std::string_view part) {
  check_throws(action, THIMBLE_INVALID_ARGUMENT, part);
}

template <class Range>
constexpr bool kCanLend =
    requires(Session session, Range&& range) { session.set_input(0, std::forward<Range>(range)); };
static_assert(kCanLend<Floats&> && kCanLend<std::span<float>> && !kCanLend<Floats>);

TEST_CASE("an input is read anew at each run") {
  Opened opened(arithmetic_model());
  Floats x = {1, 2};
  opened.session.set_input(0, x);
  opened.session.run();
  x[1] = 5;
  opened.session.run();
  CHECK(floats(opened.session, "twice") == Floats{2, 10});
  CHECK(floats(opened.session, "next") == Floats{2, 6});
}

TEST_CASE("new dimensions resize an input, to nothing too") {
  Opened opened(arithmetic_model());
  for (const int64_t rows : {1, 5000, 0, 3, 1}) {
    const Floats x(2 * rows, 4);
    opened.session.set_input("x", x, {rows, 2});
    opened.session.run();
    CHECK(copy_of(opened.session.output(0).shape()) == std::vector<int64_t>{rows, 2});
    CHECK(floats(opened.session, 0) == Floats(2 * rows, 8));
  }
}

TEST_CASE("planning gives an output's size without running") {
  Opened opened(arithmetic_model());
  const Floats x(6);
  opened.session.set_input(0, x);
  check_refused([&] { opened.session.output(0); }, "\"twice\" is not known");
  opened.session.plan();
  const thimble::TensorView output = opened.session.output(0);
  CHECK(output.bytes == 24);
  CHECK(output.data == nullptr);
}

TEST_CASE("a bound output is written to the caller's buffer, and no further") {
  Opened opened(arithmetic_model());
  Session& session = opened.session;
  const Floats x = {1, 2};
  Floats buffer(3, -1);
  session.set_input(0, x);
  session.bind_output("next", buffer);
  session.run();
  CHECK(buffer == Floats{2, 3, -1});
  CHECK(session.output("next").data == buffer.data());

  buffer[0] = -1;
  session.unbind_output("next");
  session.run();
  CHECK(buffer[0] == -1);
  CHECK(floats(session, "next") == Floats{2, 3});
}

TEST_CASE("a buffer that was bound to an output is lent as an input, not copied") {
  Opened opened(arithmetic_model());
  Session& session = opened.session;
  const Floats x = {1, 2};
  Floats buffer(2);
  session.set_input(0, x);
  session.bind_output("next", buffer);
  session.run();
  session.unbind_output("next");
  session.set_input(0, buffer);
  buffer = {10, 20};
  session.run();
  CHECK(floats(session, "next") == Floats{11, 21});
}

TEST_CASE("a bound output that is too small fails the run and is left alone") {
  Opened opened(arithmetic_model());
  Session& session = opened.session;
  const Floats x = {1, 2, 3, 4};
  Floats buffer(4, -1);
  session.set_input(0, x);
  session.bind_output("next", std::span(buffer).first(3));
  check_refused([&] { session.run(); }, "output \"next\" takes 16 bytes, but its buffer has 12");
  CHECK(buffer == Floats(4, -1));

  session.bind_output("next", buffer);
  session.run();
  CHECK(buffer == Floats{2, 3, 4, 5});
}

TEST_CASE("a run that fails for a small buffer leaves the other buffers and the state alone") {
  const Floats x = {1, 2};
  Floats large(2, -1);
  Floats small(1, -1);
  Opened two(arithmetic_model());
  two.session.set_input(0, x);
  two.session.bind_output("twice", large);
  two.session.bind_output("next", small);
  check_refused([&] { two.session.run(); }, "its buffer has 4");
  CHECK(large == Floats(2, -1));

  Opened counter(counter_model());
  counter.session.set_input(0, std::span(x).first(1));
  counter.session.bind_output(0, std::span(small).first(0));
  check_refused([&] { counter.session.run(); }, "its buffer has 0");
  counter.session.bind_output(0, small);
  counter.session.run();
  CHECK(small == Floats{11});
}

TEST_CASE("a bound output may overlap an input") {
  Opened swap(swap_model());
  Floats buffer = {1, 2, 3, 4, 5};
  swap.session.set_input(0, std::span(buffer).first(4));
  swap.session.bind_output(0, std::span(buffer).last(4));
  swap.session.run();
  CHECK(buffer == Floats{1, 3, 4, 1, 2});

  // The second output still needs the input after the first is made.
  Opened two(arithmetic_model());
  Floats x = {3, 4};
  two.session.set_input(0, x);
  two.session.bind_output("twice", x);
  two.session.run();
  CHECK(x == Floats{6, 8});
  CHECK(floats(two.session, "next") == Floats{4, 5});
}

TEST_CASE("an output can be fed back in") {
  Opened opened(swap_model());
  const Floats first = {1, 2, 3, 4};
  opened.session.set_input(0, first);
  for (int step = 1; step <= 4; ++step) {
    opened.session.run();
    CHECK(floats(opened.session, 0) == (step % 2 == 1 ? Floats{3, 4, 1, 2} : first));
    opened.session.set_input(0, opened.session.output(0));
  }
}

TEST_CASE("state lasts between runs, is each session's own, and can be reset") {
  Opened opened(counter_model());
  Session other(opened.session.model());
  const Floats x = {1};
  const auto next = [&](Session& session) {
    session.set_input(0, x);
    session.run();
    return floats(session, 0)[0];
  };
  CHECK(next(opened.session) == 11);
  CHECK(next(opened.session) == 12);
  CHECK(next(other) == 11);
  opened.session.reset();
  CHECK(next(opened.session) == 11);
  CHECK(next(other) == 12);
}

TEST_CASE("a quantized input takes its stored integers") {
  Opened opened(dequantize_model());
  const std::array<int8_t, 2> stored = {-1, 4};
  opened.session.set_input(0, stored);
  opened.session.run();
  CHECK(floats(opened.session, 0) == Floats{-2, 0.5});
}

TEST_CASE("a string output holds any bytes, and does not point into the input") {
  Opened opened(echo_model());
  std::string text("a\0b", 3);
  const std::array<thimble_string, 1> strings = {{{text.data(), text.size()}}};
  check_refused([&] { opened.session.set_input(0, strings); }, "leaves its shape open");
  opened.session.set_input(0, strings, {});
  opened.session.run();
  text[0] = 'x';
  const thimble_string same = opened.session.output(0).as<thimble_string>()[0];
  CHECK(std::string(same.data, same.size) == std::string("a\0b", 3));
}

TEST_CASE("a wrong input is refused by name, and the one before it stays") {
  Opened opened(arithmetic_model());
  Session& session = opened.session;
  const Floats x = {1, 2};
  const Floats three(3);
  std::vector<int32_t> integers(2);
  const int64_t dims[] = {1, 2};
  const int64_t huge = std::numeric_limits<int64_t>::max();
  check_refused([&] { session.run(); }, "input \"x\" is not set");
  session.set_input(0, x);

  check_refused([&] { session.set_input("y", x); }, R"(no input "y"; it has "x")");
  check_refused([&] { session.set_input(1, x, {1, 2}); }, "no input 1");
  check_refused([&] { session.set_input(0, integers); }, "input \"x\": the type is int32, but the model takes float32");
  check_refused([&] { session.set_input(0, three, {1, 3}); }, "input \"x\": the shape is [1, 3]");
  check_refused([&] { session.set_input(0, x, {2}); }, "the shape is [2]");
  check_refused([&] { session.set_input(0, three); }, "takes 8 bytes, but 12 are given");
  check_refused([&] { session.set_input(0, x, {-1, 2}); }, "input \"x\"");
  CHECK_THROWS_AS(session.set_input(0, x, {huge, 2}), thimble::Error);
  check_refused([&] { session.set_input(0, {THIMBLE_FLOAT32, 2, nullptr, x.data(), 8}); }, "the rank is 2");
  check_refused([&] { session.set_input(0, {THIMBLE_FLOAT32, 2, dims, nullptr, 8}); }, "but 0 are given");
  const void* odd = reinterpret_cast<const char*>(three.data()) + 1;
  check_refused([&] { session.set_input(0, {THIMBLE_FLOAT32, 2, dims, odd, 8}); }, "not aligned");
  check_refused([&] { session.bind_output(0, integers); }, "is float32, not int32");

  session.run();
  CHECK(floats(session, 0) == Floats{2, 4});
  check_refused([&] { session.output(2); }, "no output 2");
  check_refused([&] { session.output(0).as<double>(); }, "is float32, not float64");
}

TEST_CASE("wrong session options are refused") {
  const Opened opened(arithmetic_model());
  const Model& model = opened.session.model();
  check_refused([&] { const Session session(model, {.backends = "cpu,abacus"}); }, "no backend \"abacus\"");
  check_refused([&] { const Session session(model, {.threads = -1}); }, "thread");
  check_refused([&] { const Session session(model, {.max_isa = "abacus"}); }, "abacus");
}

TEST_CASE("the caller's floating-point mode neither changes nor matters") {
  Opened opened(arithmetic_model());
  const Floats x = {1e-10F, 0};
  opened.session.set_input(0, x);
  std::fesetround(FE_UPWARD);
  opened.session.run();
  // volatile makes the arithmetic happen here, in the mode that the run left.
  volatile float tiny = std::numeric_limits<float>::min();
  volatile const float subnormal = tiny / 2;
  volatile const float rounded = 1 + tiny;
  std::fesetround(FE_TONEAREST);
  CHECK(subnormal * 2 == std::numeric_limits<float>::min());
  CHECK(rounded > 1);
  CHECK(floats(opened.session, "next")[0] == 1);
}

TEST_CASE("eight sessions of one model run on eight threads") {
  constexpr size_t kSessions = 8;
  const auto answers = [](const Model& model, size_t seed) {
    Session session(model, {.threads = 1 + static_cast<int32_t>(seed % 2)});
    Floats picture(size_t{32} * 32);
    Floats all;
    for (size_t run = 0; run < 10; ++run) {
      for (size_t index = 0; index < picture.size(); ++index) picture[index] = index % (seed + run + 2) == 0 ? 1 : 0;
      session.set_input(0, picture);
      session.run();
      for (const float probability : floats(session, 0)) all.push_back(probability);
    }
    return all;
  };

  const Model shared(kDigits);
  std::array<Floats, kSessions> together;
  std::vector<std::thread> threads;
  for (size_t seed = 0; seed < kSessions; ++seed) {
    threads.emplace_back([&, seed] { together[seed] = answers(shared, seed); });
  }
  for (std::thread& thread : threads) thread.join();
  const Model alone(kDigits);
  for (size_t seed = 0; seed < kSessions; ++seed) CHECK(together[seed] == answers(alone, seed));
}

}  // namespace
}  // namespace api_test
