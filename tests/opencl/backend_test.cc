// What the conformance program does not reach: the rarer kernels, fp16's limits, and plans that change. Every model
// runs on opencl alone, so a node that it refuses is a failure.
#include <doctest/doctest.h>

#include <random>
#include <thread>

#include "ops/attention.h"
#include "ops/conv.h"
#include "ops/indexing.h"
#include "ops/matmul.h"
#include "ops/movement.h"
#include "ops/normalize.h"
#include "ops/pool.h"
#include "ops/search.h"
#include "support/runner.h"

namespace thimble::test {
namespace {

constexpr Setup kOpenCl = {.backend = "opencl"};
constexpr Setup kHalves = {.backend = "opencl", .fp16 = true};
constexpr Setup kReference = {.backend = "reference", .optimize = false};

// `tolerance` is relative, or absolute below 1.
void check_close(const std::vector<double>& actual, const std::vector<double>& wanted, double tolerance) {
  REQUIRE(actual.size() == wanted.size());
  for (size_t index = 0; index < wanted.size(); ++index) {
    const double want = wanted[index];
    if (actual[index] == want || (std::isnan(actual[index]) && std::isnan(want))) continue;
    if (std::isfinite(want) && std::abs(actual[index] - want) <= tolerance * std::max(1.0, std::abs(want))) continue;
    FAIL("element ", index, " is ", actual[index], " instead of ", want);
  }
}

void check_agreement(const std::vector<Data>& inputs, const Recipe& recipe, double tolerance = 0,
                     const Setup& setup = kOpenCl) {
  const Module module = make_module(inputs, recipe);
  const std::vector<Data> wanted = Runner(module, kReference).run(inputs);
  const std::vector<Data> actual = Runner(module, setup).run(inputs);
  for (size_t index = 0; index < wanted.size(); ++index) {
    INFO("output ", index);
    REQUIRE(actual[index].dims == wanted[index].dims);
    check_close(actual[index].values(), wanted[index].values(), tolerance);
  }
}

// Whole numbers in [low, high] times `step`, in no order.
Data scattered(const Encoding& encoding, const Dims& dims, int low, int high, double step = 1) {
  std::minstd_rand random(7);
  std::vector<double> values(Shape(dims).elements());
  for (double& value : values) value = step * (low + static_cast<int>(random() % (high - low + 1)));
  return {encoding, dims, values};
}

Data reals(const Dims& dims) { return scattered(DType::kFloat32, dims, -999, 999, 0.001); }

Value pointwise(Builder& builder, Value x, int64_t inputs, int64_t outputs) {
  return builder.emit(Op::kConv, ConvAttrs{}, {x, reals({outputs, 1, 1, inputs}).as_constant(builder)});
}

}  // namespace

TEST_CASE("every function of one real value") {
  const Data x(DType::kFloat32, {13}, {-40, -2.5, -1, -0.5, -1e-4, 0, 0.3, 0.5, 1, 1.5, 7, 40, NAN});
  const Recipe recipe = [](Builder& builder, const Values& in) {
    Values outputs;
    for (int number = 0; number <= static_cast<int>(UnaryFn::kRoundAway); ++number) {
      const auto function = static_cast<UnaryFn>(number);
      const bool is_test = function >= UnaryFn::kIsNan && function <= UnaryFn::kIsFinite;
      if (function == UnaryFn::kNot) continue;
      outputs.push_back(builder.emit(Op::kUnary, UnaryAttrs{function, 0.2F, 0.5F}, {in[0]},
                                     is_test ? DType::kBool : DType::kFloat32));
    }
    return outputs;
  };
  check_agreement({x}, recipe, 2e-6);
}

TEST_CASE("a tiny angle beside a huge one") {
  const Data x(DType::kFloat32, {4}, {-1e-4, 3e7, 1e-3, 0.3});
  const Recipe recipe = [](Builder& builder, const Values& in) {
    return Values{builder.unary(UnaryFn::kSin, in[0]), builder.unary(UnaryFn::kCos, in[0]),
                  builder.unary(UnaryFn::kTan, in[0])};
  };
  check_agreement({x}, recipe, 2e-6);
}

TEST_CASE("every function of two real values") {
  const Data a(DType::kFloat32, {6, 1}, {-7, -0.5, 0, 1, 2.5, NAN});
  const Data b(DType::kFloat32, {6}, {-2, 0, 0.1F, 1, 3, INFINITY});
  const Recipe recipe = [](Builder& builder, const Values& in) {
    Values outputs;
    for (int number = 0; number <= static_cast<int>(BinaryFn::kAtan2); ++number) {
      outputs.push_back(builder.binary(static_cast<BinaryFn>(number), in[0], in[1]));
    }
    for (int number = 0; number < static_cast<int>(CompareFn::kCount); ++number) {
      outputs.push_back(builder.select(builder.compare(static_cast<CompareFn>(number), in[0], in[1]), in[0], in[1]));
    }
    return outputs;
  };
  check_agreement({a, b}, recipe, 2e-6);
}

TEST_CASE("casts saturate floats and wrap integers") {
  const Data x(DType::kFloat32, {8}, {-1e12, -300.7, -1.5, 0, 0.4, 200.9, 1e12, NAN});
  check_agreement({x}, [](Builder& builder, const Values& in) {
    Values outputs = {builder.cast(builder.cast(in[0], DType::kFloat16), DType::kFloat32)};
    for (const DType type : {DType::kInt8, DType::kUInt8, DType::kInt32, DType::kInt64, DType::kBool}) {
      const Value whole = builder.cast(in[0], type);
      outputs.insert(outputs.end(), {whole, builder.cast(whole, DType::kInt8), builder.cast(whole, DType::kFloat32)});
    }
    return outputs;
  });
}

TEST_CASE("moving elements of every size") {
  for (const DType type : {DType::kUInt8, DType::kInt16, DType::kFloat32, DType::kInt64}) {
    const Data indices(DType::kInt64, {2, 2}, {4, -1, 0, -5});
    check_agreement({scattered(type, {2, 5, 19}, 0, 99), indices}, [](Builder& builder, const Values& in) {
      const Encoding same = builder.encoding(in[0]);
      const Value amounts = builder.reshape(builder.ints({0, 1, 2, -1, 3, 4}), Dims{3, 2});
      Values outputs = builder.emit_many(Op::kSplit, encode_attrs(AxisAttrs{2}), {in[0], builder.ints({2, 0, 17})},
                                         {same, same, same});
      outputs.push_back(builder.emit(
          Op::kSlice, {}, {in[0], builder.ints({-1}), builder.ints({-99}), builder.ints({-2}), builder.ints({2})}));
      outputs.push_back(builder.broadcast(builder.slice(in[0], 2, 3, 4), builder.ints({3, 2, 5, 21})));
      outputs.push_back(builder.gather(in[0], in[1], 1));
      outputs.push_back(builder.emit(Op::kGather, GatherAttrs{2, 1}, {in[0], in[1]}));
      outputs.push_back(builder.emit(Op::kGatherNd, GatherNdAttrs{1}, in));
      outputs.push_back(builder.emit(Op::kGatherElements, AxisAttrs{1}, {in[0], builder.unsqueeze(in[1], {0})}));
      outputs.push_back(builder.emit(Op::kPad, PadAttrs{}, {in[0], amounts, builder.scalar(9, same)}));
      for (const PadMode mode : {PadMode::kConstant, PadMode::kSymmetric, PadMode::kEdge, PadMode::kWrap}) {
        outputs.push_back(builder.emit(Op::kPad, PadAttrs{mode}, {in[0], amounts}));
      }
      return outputs;
    });
  }
}

TEST_CASE("an index out of range is an error, and the next run is sound") {
  const Data table(DType::kFloat32, {3}, {5, 6, 7});
  const auto index = [](double value) { return Data(DType::kInt32, {1}, {value}); };
  const Recipe recipe = [](Builder& builder, const Values& in) { return Values{builder.gather(in[0], in[1])}; };
  Runner runner(make_module({table, index(0)}, recipe), kOpenCl);
  CHECK(error_of([&] { runner.run({table, index(-4)}); }).find("index -4 is out of range for size 3") !=
        std::string::npos);
  CHECK(runner.run({table, index(2)})[0].values() == std::vector<double>{7});
}

TEST_CASE("reductions over axes that lie apart, are long, or are empty") {
  const Recipe recipe = [](Builder& builder, const Values& in) {
    Values outputs;
    for (const Dims& axes : {Dims{0, 2}, {1}, {2}, {}}) {
      for (const ReduceFn function : {ReduceFn::kSum, ReduceFn::kMean, ReduceFn::kMin, ReduceFn::kMax}) {
        outputs.push_back(builder.reduce(function, in[0], builder.ints(axes), false));
      }
    }
    return outputs;
  };
  for (const Dims& dims : {Dims{3, 70, 5}, {2, 3, 301}, {2, 0, 3}}) check_agreement({reals(dims)}, recipe, 1e-5);
  // The sum is past what a float holds exactly.
  check_agreement({scattered({DType::kUInt8, 0.5F, 0}, {70001, 1}, 250, 255)}, [](Builder& builder, const Values& in) {
    return Values{builder.reduce(ReduceFn::kMean, in[0], builder.ints({0}), false)};
  });
}

TEST_CASE("the index of the greatest and the least") {
  const Data x(DType::kFloat32, {3, 4}, {NAN, 2, 2, -1, NAN, NAN, NAN, NAN, -INFINITY, -1, 5, -INFINITY});
  check_agreement({x}, [](Builder& builder, const Values& in) {
    Values outputs;
    for (int bits = 0; bits < 8; ++bits) {
      outputs.push_back(builder.emit(Op::kArgReduce, ArgReduceAttrs{bits & 1, 0, bits >> 1 & 1},
                                     {in[0], builder.ints({bits >> 2})}, bits < 4 ? DType::kInt32 : DType::kInt64));
    }
    return outputs;
  });
}

TEST_CASE("8-bit matrix products are exact") {
  const Data a = scattered({DType::kUInt8, 0.02F, 131}, {2, 9, 21}, 0, 255);
  const Data b = scattered({DType::kInt8, 0.01F, -3}, {21, 21}, -128, 127);
  check_agreement({a, b}, [](Builder& builder, const Values& in) {
    const Encoding result = {DType::kInt8, 0.05F, 4};
    return Values{builder.emit(Op::kMatMul, MatMulAttrs{0, 0}, in, result),
                  builder.emit(Op::kMatMul, MatMulAttrs{0, 1}, in, result),
                  builder.emit(Op::kMatMul, MatMulAttrs{1, 0}, {in[1], in[1]}, result)};
  });
}

TEST_CASE("a transposed convolution in groups") {
  check_agreement(
      {reals({2, 3, 4, 6})},
      [](Builder& builder, const Values& in) {
        const ConvAttrs attrs = {{Padding::kExplicit, {2, 1, 1, -1}, {3, 2, 0, 1}}, 3};
        return Values{builder.emit(Op::kTransposeConv, attrs, {in[0], reals({9, 3, 2, 2}).as_constant(builder)})};
      },
      1e-5);
}

TEST_CASE("attention with more scores than it keeps at once") {
  const std::vector<Data> inputs = {reals({2, 1500, 2}), reals({2, 1500, 2}), reals({2, 1500, 1}), reals({1500, 1})};
  check_agreement(
      inputs,
      [](Builder& builder, const Values& in) { return Values{builder.emit(Op::kAttention, AttentionAttrs{3, 1}, in)}; },
      1e-5);
}

TEST_CASE("fp16 keeps statistics in float32") {
  const Data x(DType::kFloat32, {1, 1, 1, 1}, {300});
  const auto spread = [](Builder& builder, Value in) {
    return builder.emit(Op::kConv, ConvAttrs{},
                        {in, Data(DType::kFloat32, {4, 1, 1, 1}, {1, -1, 1, -1}).as_constant(builder)});
  };
  const Recipe recipe = [&](Builder& builder, const Values& in) {
    const Value halves = spread(builder, in[0]);
    const auto mean = [&](Value of) { return builder.reduce(ReduceFn::kMean, of, builder.ints({3}), true); };
    const Value centered = builder.subtract(halves, mean(halves));
    const Value deviation = builder.unary(UnaryFn::kSqrt, mean(builder.multiply(centered, centered)));
    return Values{builder.emit(Op::kNormalize, NormalizeAttrs{}, {halves}), builder.divide(centered, deviation)};
  };
  for (const bool optimize : {false, true}) {
    Runner runner(make_module({x}, recipe), {.backend = "opencl", .optimize = optimize, .fp16 = true});
    for (const Data& output : runner.run({x})) check_close(output.values(), {1, -1, 1, -1}, 1e-3);
  }
}

TEST_CASE("halves are used only when asked for") {
  const Data x(DType::kFloat32, {1, 1, 1, 1}, {1});
  const Module module = make_module({x}, [](Builder& builder, const Values& in) {
    return Values{builder.emit(Op::kConv, ConvAttrs{},
                               {in[0], Data(DType::kFloat32, {1, 1, 1, 1}, {2049}).as_constant(builder)})};
  });
  CHECK(Runner(module, kOpenCl).run({x})[0].values()[0] == 2049);
  CHECK(Runner(module, kHalves).run({x})[0].values()[0] == 2048);
}

TEST_CASE("halves pass through every kernel") {
  const Recipe recipe = [](Builder& builder, const Values& in) {
    const Value x = pointwise(builder, in[0], 3, 5);
    const Value moved = builder.transpose(builder.concat({x, x}, 1), {0, 2, 1, 3});
    const Value bits = builder.emit(Op::kReinterpret, {}, {x}, DType::kInt32);
    return Values{builder.unary(UnaryFn::kAbs, builder.emit(Op::kPool, PoolAttrs{PoolFn::kAverage, 2, 2}, {moved})),
                  builder.concat({x, in[0]}, 3),
                  builder.unary(UnaryFn::kAbs, builder.gather(x, builder.ints({2, 0}), 1)),
                  builder.gather(x, builder.ints({1}), 3),
                  builder.emit(Op::kMatMul, MatMulAttrs{1, 0}, {x, x}),
                  builder.emit(Op::kAttention, AttentionAttrs{}, {x, x, x}),
                  builder.compare(CompareFn::kLess, bits, builder.scalar(0, DType::kInt32))};
  };
  check_agreement({reals({1, 3, 4, 3})}, recipe, 1e-2, kHalves);
}

TEST_CASE("inputs may be resized, and memory levels off") {
  const Module module = make_module({reals({1, 1, 1, 3})}, [](Builder& builder, const Values& in) {
    return Values{builder.multiply(pointwise(builder, pointwise(builder, in[0], 3, 20), 20, 3), in[0])};
  });
  Runner runner(module, kOpenCl);
  Runner reference(module, kReference);
  uint64_t held = 0;
  for (int side = 30; side >= 0; --side) {
    const std::vector<Data> x = {reals({1, side, 1 + side % 7 * 4, 3})};
    if (side == 30) runner.run({reals({1, 30, 30, 3})});
    check_close(runner.run(x)[0].values(), reference.run(x)[0].values(), 1e-5);
    if (side == 30) held = runner.session().context().allowance.bytes_held();
  }
  CHECK(runner.session().context().allowance.bytes_held() == held);
}

TEST_CASE("Sessions of one Model run at once") {
  const Data x = reals({1, 9, 9, 24});
  const Runner first(
      make_module({x}, [](Builder& builder, const Values& in) { return Values{pointwise(builder, in[0], 24, 40)}; }),
      kOpenCl);
  std::vector<std::vector<double>> results(4);
  std::vector<std::thread> threads;
  for (std::vector<double>& result : results) {
    threads.emplace_back([&] {
      thimble_session_options options = {};
      options.backends = "opencl";
      Owned<Session> session;
      thimble_tensor output = {};
      check(Session::create(first.model(), options, session));
      check(session->set_input(0, x.view()));
      for (int run = 0; run < 20; ++run) check(session->run());
      check(session->output(0, output));
      result = Data(DType::kFloat32, output).values();
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (const std::vector<double>& result : results) CHECK(result == results[0]);
  CHECK(results[0].size() == 9 * 9 * 40);
}

}  // namespace thimble::test
