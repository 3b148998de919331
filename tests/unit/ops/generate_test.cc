// Range and Random, and the lowerings over Random.
#include "import/common/random.h"
#include "ops/cases.h"

namespace thimble::test {
namespace {

TEST_CASE("ranges stop before their limit") {
  const auto bounds = [](DType type, double start, double limit, double delta) {
    return Inputs{{type, {}, {start}}, {type, {}, {limit}}, {type, {}, {delta}}};
  };
  check_op(Op::kRange, bounds(DType::kInt32, 5, -1, -2), {ints({5, 3, 1})});
  check_op(Op::kRange, bounds(DType::kInt32, 5, 1, 1), {ints({})});
  check_op(Op::kRange, bounds(DType::kFloat32, 0, 0.3, 0.1), {floats({0, 0.1, 0.2})});
  check_op_refused(Op::kRange, bounds(DType::kInt32, 0, 1, 0), "step is 0");
  check_op_refused(Op::kRange, bounds(DType::kInt64, -0x1p63, 0x1p63, 1), "past the limit");
  check_op_refused(Op::kRange, bounds(DType::kFloat32, 0, kNan, 1), "past the limit");
}

TEST_CASE("random bits are Philox's published values") {
  check_op(Op::kRandom, {ints({4}), ints({0, 0}), ints({0, 0, 0, 0})},
           {{DType::kUInt32, {4}, {0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8}}});
  check_op(Op::kRandom, {ints({1}), ints({0, 0}), ints({0, 0, 0, 0})}, {floats({0x27E8D5 * 0x1p-23})});
  check_op_refused(Op::kRandom, {ints({1}), ints({0}), ints({0, 0, 0, 0})}, "key must be 8 bytes");
}

constexpr int kDraws = 20000;

Runner drawing(const std::function<Value(Builder&, const lower::RandomStream&, Value shape)>& draw) {
  return Runner(make_module({}, [&](Builder& b, const Values&) {
    return Values{draw(b, lower::stateful_stream(b, 1, 2, b.ints({kDraws})), b.ints({kDraws}))};
  }));
}

void check_moments(Runner runner, double mean, double variance) {
  double sum = 0;
  double squares = 0;
  for (const double value : runner.run({})[0].values()) {
    sum += value;
    squares += (value - mean) * (value - mean);
  }
  CHECK(std::abs(sum / kDraws - mean) < 4 * std::sqrt(variance / kDraws));
  CHECK(squares / kDraws / variance == doctest::Approx(1).epsilon(0.02));
}

TEST_CASE("each distribution has its mean and variance") {
  const Numbers variances = {1.0 / 12, 1, 0.7737};
  for (const DType type : {DType::kFloat32, DType::kFloat64}) {
    for (size_t index = 0; index < variances.size(); ++index) {
      const auto draw = [&](Builder& b, const lower::RandomStream& stream, Value shape) {
        return lower::random(b, stream, static_cast<Distribution>(index), shape, type);
      };
      check_moments(drawing(draw), index == 0 ? 0.5 : 0, variances[index]);
    }
  }
  const auto die = [](Builder& b, const lower::RandomStream& stream, Value shape) {
    return lower::random_integers(b, stream, shape, b.scalar(-2, DType::kInt32), b.scalar(4, DType::kInt32));
  };
  check_moments(drawing(die), 0.5, 35.0 / 12);
  const auto coin = [](Builder& b, const lower::RandomStream& stream, Value shape) {
    return lower::random_classes(b, stream, f32({1, 2}, {0, std::log(3)}).as_constant(b), shape, DType::kInt32);
  };
  check_moments(drawing(coin), 0.75, 0.1875);
}

TEST_CASE("a stateful stream moves on at each run, and starts alike in each Session") {
  const auto draw = [](Builder& b, const lower::RandomStream& stream, Value shape) {
    return lower::random(b, stream, Distribution::kUniform, shape, DType::kFloat32);
  };
  Runner runner = drawing(draw);
  const Numbers first = runner.run({})[0].values();
  CHECK(runner.run({})[0].values() != first);
  CHECK(drawing(draw).run({})[0].values() == first);
}

TEST_CASE("seeds give the stream that TensorFlow's stateless operators use") {
  const auto draw = [](Builder& b, const Values& in) {
    return lower::random(b, lower::stream_from_seeds(b, in[0]), Distribution::kNormal, b.ints({3}), DType::kFloat32);
  };
  // From tf.random.stateless_normal([3], seed=[1, 2]).
  check_lowering({ints({1, 2})}, draw, floats({0.5441101, 0.20738031, 0.07356432}), 1e-6);
}

}  // namespace
}  // namespace thimble::test
