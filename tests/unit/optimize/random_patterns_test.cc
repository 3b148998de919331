// The optimizer never changes an answer: seeded chains of the patterns that its passes look for, and of near misses,
// give on `cpu` what they give unoptimized on `reference`. Any tensor on the way may be an output, and may be empty.
#include <doctest/doctest.h>

#include <set>

#include "backends/random_model.h"
#include "import/common/expression.h"
#include "ops/conv.h"
#include "ops/matmul.h"
#include "ops/movement.h"
#include "ops/pool.h"
#include "ops/resize.h"
#include "optimize/optimize.h"

namespace thimble::test {
namespace {

using lower::Expr;
using enum UnaryFn;

// Each pattern keeps an image's channels, and its values within a few units.
class Patterns {
 public:
  Patterns(RandomModel& random, Builder& builder, int64_t channels)
      : random_(random), b_(builder), channels_(channels) {}

  Value add_any(Value x) {
    const auto pattern = random_.pick({&Patterns::padded_conv, &Patterns::channels_first, &Patterns::line,
                                       &Patterns::activation, &Patterns::norm, &Patterns::attention,
                                       &Patterns::log_softmax, &Patterns::pooled_branch, &Patterns::twice});
    return (this->*pattern)({b_, x});
  }

  // Dequantize, operator, quantize.
  Value add_quantized(Value stored) {
    Expr x(b_, b_.cast(stored, DType::kFloat32));
    if (random_.one_in(2)) x = x.with(b_.transpose(x, {0, 2, 1, 3}));
    const Value filter = b_.cast(numbers({channels_, 3, 1, channels_}, 0.3), {DType::kInt8, 1.0F / 256, 0});
    const Value results[] = {
        b_.emit(Op::kConv, ConvAttrs{{Padding::kSame}}, {x, filter, numbers({channels_})}),
        b_.emit(Op::kPool, PoolAttrs{random_.pick({PoolFn::kMax, PoolFn::kAverage}), 2, 2, {Padding::kSame}}, {x}),
        b_.concat({x, pad(x, 0)}, 3),
        x * x,
        x.apply(kTanh),
        x.reduce(ReduceFn::kMean, {1, 2}),
    };
    const Value result = maybe_clamped(x.with(results[random_.between(0, std::size(results) - 1)]));
    return b_.cast(result, {random_.pick({DType::kInt8, DType::kUInt8}), 0.04F, random_.between(0, 100)});
  }

  Data data(const Dims& dims, double range) {
    std::vector<double> values(Shape(dims).elements());
    for (double& value : values) value = range * random_.between(-1000, 1000) / 1000;
    return {DType::kFloat32, dims, values};
  }

 private:
  Value numbers(const Dims& dims, double range = 1) { return data(dims, range).as_constant(b_); }
  // Mostly the number that makes the pattern.
  double about(double number) { return random_.one_in(8) ? number * 1.1 : number; }

  Expr maybe_clamped(Expr x) {
    if (random_.one_in(2)) return x;
    const auto [low, high] = random_.pick<Clamp>({{0, INFINITY}, {-1, 0.5F}, {0.75F, 6}, {-INFINITY, -0.25F}});
    return x.clamp(low, high);
  }

  Expr affine(Expr x, const Dims& by_channel) {
    for (int count = random_.between(0, 3); count > 0; --count) {
      const Expr other = x.with(numbers(random_.pick<Dims>({by_channel, by_channel, {}, {1}})));
      const BinaryFn function = random_.pick({BinaryFn::kAdd, BinaryFn::kSubtract, BinaryFn::kMultiply});
      x = random_.one_in(3) ? other.apply(function, x) : x.apply(function, other);
      if (random_.one_in(3)) x = maybe_clamped(x);
    }
    return maybe_clamped(x);
  }

  Expr conv(Expr x, int64_t taps, int64_t from = 0) {
    const bool is_depthwise = from == 0 && random_.one_in(3);
    const int32_t half = static_cast<int32_t>(taps / 2);
    ConvAttrs attrs = {
        {random_.one_in(4) ? Padding::kSame : Padding::kExplicit, {1, 1, half, half}, {1, 1, half, half}}};
    attrs.groups = is_depthwise ? static_cast<int32_t>(channels_) : 1;
    const int64_t depth = is_depthwise ? 1 : std::max(from, channels_);
    const Value filter = numbers({channels_, taps, taps, depth}, 1 / std::sqrt(taps * taps * depth));
    return x.with(b_.emit(Op::kConv, attrs, {x, filter, random_.one_in(2) ? numbers({channels_}) : Value::kAbsent}));
  }

  Expr pad(Expr x, int most) {
    Dims amounts(8);
    for (size_t side = 2; side < 6; ++side) amounts[side] = random_.between(0, most);
    const PadAttrs attrs = {random_.one_in(6) ? PadMode::kEdge : PadMode::kConstant};
    const Value fill = random_.one_in(2) ? Value::kAbsent : b_.scalar(random_.pick({0, 0, 1}));
    return x.with(b_.emit(Op::kPad, attrs, {x, b_.reshape(b_.ints(amounts), Dims{4, 2}), fill}));
  }

  Value padded_conv(Expr x) { return affine(conv(pad(x, 1), random_.pick({1, 3})), {channels_}); }

  Value channels_first(Expr x) {
    const Expr first = x.with(b_.transpose(random_.one_in(2) ? conv(x, 1) : x, {0, 3, 1, 2}));
    return b_.transpose(affine(first, {channels_, 1, 1}), {0, 2, 3, 1});
  }

  Value line(Expr x) {
    const int axis = random_.pick({1, 2});
    const Value row = b_.squeeze(conv(x.with(b_.slice(x, axis, 0, 1)), 1), {axis});
    return affine(x.with(row), {channels_}).unsqueeze({axis});
  }

  Value activation(Expr x) {
    const Expr ramp = (x + about(3)).clamp(0, 6);
    const Expr gate = (x / about(std::sqrt(2))).apply(kErf) + 1;
    const Expr curve = ((x + x * x * x * 0.044715) * about(0.7978845608)).apply(kTanh) + 1;
    return random_.pick<Value>({x * x.apply(kSigmoid), (x * about(1)).apply(kSigmoid) * x, x * ramp / about(6),
                                ramp * (1.0 / 6) * x, x * gate * about(0.5), x * 0.5 * curve});
  }

  Value norm(Expr x) {
    const Dims axes = random_.pick<Dims>({{-1}, {3}, {1, 2}, {2}, {1, 2, 3}});
    const auto mean = [&](Expr of) { return of.reduce(ReduceFn::kMean, random_.one_in(12) ? Dims{1} : axes, true); };
    const Expr centered = random_.one_in(3) ? x : x - mean(x) * about(1);
    const Expr variance = mean(random_.one_in(2) ? centered * centered : centered.apply(kSquare)) + 0.05;
    return affine(random_.one_in(2) ? centered / variance.apply(kSqrt) : variance.apply(kRsqrt) * centered,
                  {channels_});
  }

  Value attention(Expr x) {
    const Dims heads = random_.pick<Dims>({{0, 1, 2, 3}, {0, 2, 1, 3}});
    const auto operand = [&] { return x.with(b_.transpose(random_.one_in(2) ? conv(x, 1) : x, heads)); };
    const Expr queries = random_.one_in(2) ? operand() * 0.25 : operand() / 3;
    const bool is_flagged = random_.one_in(2);
    const Value keys = is_flagged ? Value(operand()) : b_.transpose(operand(), {0, 1, 3, 2});
    Expr scores = x.with(b_.emit(Op::kMatMul, MatMulAttrs{0, is_flagged ? 1 : 0}, {queries, keys})) * about(0.5);
    const Expr by_key = x.with(b_.transpose(b_.slice(operand(), 3, 0, 1), {0, 1, 3, 2}));
    for (int masks = random_.between(0, 2); masks > 0; --masks) {
      scores = random_.one_in(2) ? scores + by_key : scores.unless(by_key < -0.5, random_.pick({-3e38, -3e38, -2.0}));
    }
    const SoftmaxAttrs attrs = {random_.pick({-1, 3, 3, 2}), static_cast<float>(about(1))};
    return b_.transpose(b_.emit(Op::kMatMul, MatMulAttrs{}, {b_.emit(Op::kSoftmax, attrs, {scores}), operand()}),
                        heads);
  }

  Value log_softmax(Expr x) {
    const Expr powers = (random_.one_in(6) ? x * 0.5 : x).apply(kExp);
    return x - powers.reduce(ReduceFn::kSum, random_.pick<Dims>({{-1}, {1}, {1, 2}}), true).apply(kLog);
  }

  Value pooled_branch(Expr x) {
    const Expr pooled = maybe_clamped(conv(x.reduce(ReduceFn::kMean, random_.pick<Dims>({{1, 2}, {1}}), true), 1));
    const Value stretched =
        b_.emit(Op::kResize, ResizeAttrs{random_.pick({ResizeMode::kBilinear, ResizeMode::kNearest})},
                {pooled, b_.slice(b_.shape(x), 0, 1, 3)});
    const Value joined = b_.concat(random_.one_in(2) ? Values{stretched, x} : Values{x, stretched}, 3);
    return affine(conv(x.with(joined), random_.pick({1, 1, 3}), 2 * channels_), {channels_});
  }

  Value twice(Expr x) {
    const Expr whole = x.with(b_.slice(pad(x, 0), random_.between(0, 3), 0, Builder::kEnd));
    return ((x + 1).apply(kTanh) + (whole + about(1)).apply(kTanh)).clamp(-1, 1.5F);
  }

  RandomModel& random_;
  Builder& b_;
  int64_t channels_;
};

// One in eight is empty.
Dims image_dims(RandomModel& random) {
  return {random.one_in(8) ? 0 : random.between(1, 2), random.between(1, 4), random.between(1, 4),
          random.pick({1, 3, 4, 16, 17})};
}

Dims partly_open(RandomModel& random, Dims dims) {
  for (int64_t& dim : dims) dim = random.one_in(5) ? kUnknownDim : dim;
  return dims;
}

void check_same_answers(const Module& module, const Data& input, double tolerance) {
  const std::vector<Data> want = Runner(module, all_setups()[0]).run({input});
  const std::vector<Data> got = Runner(module).run({input});
  for (size_t output = 0; output < want.size(); ++output) {
    CAPTURE(output);
    REQUIRE(got[output].dims == want[output].dims);
    const std::vector<double> wanted = want[output].values();
    const std::vector<double> found = got[output].values();
    const bool is_exact = is_integer(want[output].encoding.type);
    const auto [one, other] = std::ranges::mismatch(found, wanted, [&](double a, double b) {
      return a == b || std::abs(a - b) <= tolerance * (is_exact ? 1 : std::max(1.0, std::abs(b)));
    });
    if (one != found.end()) FAIL(*one, " instead of ", *other);
  }
}

}  // namespace

TEST_CASE("random chains of patterns keep their answers") {
  std::set<Op> made;
  for (uint32_t seed = 0; seed < 600; ++seed) {
    CAPTURE(seed);
    RandomModel random(seed, DType::kFloat32);
    const Dims dims = image_dims(random);
    Module module;
    Builder builder(module);
    Patterns patterns(random, builder, dims[3]);
    Value value = builder.input(DType::kFloat32, partly_open(random, dims));
    for (int count = 0; count < 3; ++count) value = patterns.add_any(value);
    Graph& graph = builder.graph();
    graph.outputs = {value};
    for (int count = random.between(0, 3); count > 0; --count) {
      graph.outputs.push_back(graph.nodes[random.between(0, static_cast<int>(graph.nodes.size()) - 1)].outputs[0]);
    }
    check_same_answers(module, patterns.data(dims, 2), 1e-4);
    optimize(module);
    for (const GraphNode& node : graph.nodes) made.insert(node.op);
  }
  CHECK((made.contains(Op::kNormalize) && made.contains(Op::kAttention)));
}

TEST_CASE("random operators between quantizers stay within a step") {
  for (uint32_t seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    RandomModel random(seed, seed % 2 == 0 ? DType::kInt8 : DType::kUInt8);
    const Dims dims = image_dims(random);
    const Value stored = random.input(dims);
    const Value result = Patterns(random, random.builder(), dims[3]).add_quantized(stored);
    check_same_answers(random.finish(result), random.inputs()[0], 1);
  }
}

}  // namespace thimble::test
