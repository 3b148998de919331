// What a small file can make an import use.
#include "graph/quota.h"

#include <doctest/doctest.h>

#include "graph/writer.h"
#include "support/runner.h"

namespace thimble::test {
namespace {

// So 512 KB in all, half of that for folding, and 2^17 steps of folding.
constexpr uint64_t kDivisor = 1024;

std::string error_within_quota(const std::function<void(Builder&)>& build) {
  return error_of([&] {
    Quota(0, kDivisor).run([&] {
      Module module;
      Builder builder(module);
      build(builder);
    });
  });
}

Value zeros(Builder& builder, int64_t bytes) {
  return builder.constant(DType::kUInt8, {bytes}, Constant::own(std::vector<uint8_t>(bytes)));
}

}  // namespace

TEST_CASE("constants that double at each node stop being folded") {
  CHECK(error_within_quota([](Builder& builder) {
          Value value = builder.ints({1});
          for (int doubling = 1; doubling <= 30; ++doubling) {
            value = builder.concat({value, value}, 0);
            CHECK(builder.is_constant(value) == (doubling <= 15));
          }
          CHECK(builder.known_ints(builder.add(builder.shape(value), builder.ints({1}))) == Dims{(1 << 30) + 1});
        }).empty());
}

TEST_CASE("a product of constants that would take long is left for the run") {
  for (const int64_t size : {16, 64}) {
    const Quota quota(0, kDivisor);
    const Module module = make_module({}, [&](Builder& builder, const Values& /*inputs*/) {
      const Value ones = builder.broadcast(builder.scalar(1), builder.ints({size, size}));
      return Values{builder.emit(Op::kMatMul, {}, {ones, ones})};
    });
    CHECK(module.graphs[0].nodes.size() == (size == 16 ? 0 : 1));
    CHECK(Runner(module, all_setups()[0]).run({})[0].values().back() == size);
  }
}

TEST_CASE("what is unpacked counts for as long as it is kept") {
  CHECK(error_within_quota([](Builder& builder) {
          for (int count = 0; count < 6; ++count) zeros(builder, 100'000);
        }).starts_with("unpacked, the model is past the limit"));
  CHECK(error_within_quota([](Builder& /*builder*/) {
          for (int count = 0; count < 6; ++count) {
            Module trial;
            Builder builder(trial);
            zeros(builder, 100'000);
          }
        }).empty());
}

TEST_CASE("constants that overlap in the source cannot multiply it") {
  const std::vector<std::byte> source(100'000);
  CHECK(error_within_quota([&](Builder& builder) {
          for (size_t start = 0; start < 6; ++start) {
            builder.variable(builder.constant(DType::kUInt8, {90'000}, {std::span(source).subspan(start, 90'000), {}}));
          }
          write_program(builder.module());
        }).starts_with("unpacked, the model is past the limit"));
}

TEST_CASE("a file beside the model widens the quota once") {
  Quota quota(10);
  for (const char* path : {"words.txt", "weights", "words.txt"}) Quota::add_source(path, 100);
  CHECK(quota.source_bytes() == 210);
}

TEST_CASE("a graph cannot grow without end") {
  CHECK(error_within_quota([](Builder& builder) {
          for (Value value = builder.input(DType::kFloat32, Dims{});;) value = builder.add(value, value);
        }).ends_with("too many steps to import"));
}

}  // namespace thimble::test
