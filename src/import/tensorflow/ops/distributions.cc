// Every element gets a fixed number of tries at once, along a new last axis, and takes its first that is accepted.
#include "import/tensorflow/ops/distributions.h"

#include "import/tensorflow/ops/operands.h"
#include "ops/movement.h"
#include "ops/search.h"

namespace thimble::tf {
namespace {

using enum UnaryFn;

// At least 3 tries in 4 are accepted, so all fail less than once in 10^9 draws.
constexpr int64_t kTries = 16;
// Below this rate a Poisson number is found by summing probabilities, of which this many leave less than 10^-12.
constexpr double kSmallRate = 10;
constexpr int64_t kSmallCounts = 40;

// [count, ...x's shape, kTries], in [0, 1).
Expr uniforms(Builder& b, const lower::RandomStream& stream, Value x, int64_t count) {
  const Value shape = b.concat({b.ints({count}), b.shape(x), b.ints({kTries})}, 0);
  return {b, lower::random(b, stream, Distribution::kUniform, shape, DType::kFloat64)};
}

// Keeps the last axis.
Expr first_accepted(Builder& b, Expr tries, Expr is_accepted) {
  const Value first =
      b.emit(Op::kArgReduce, ArgReduceAttrs{.keep_dims = 1}, {is_accepted, lower::index_scalar(b, -1)}, DType::kInt32);
  return tries.with(b.emit(Op::kGatherElements, AxisAttrs{-1}, {tries, first}));
}

// Hörmann's transformed rejection, for rates of 10 and more.
Expr large_poisson(Builder& b, Expr rate, Expr first_draws, Expr second_draws) {
  const Expr spread = rate.apply(kSqrt) * 2.53 + 0.931;
  const Expr tail = spread * 0.02483 - 0.059;
  const Expr height = (spread - 3.4).apply(kReciprocal) * 1.1328 + 1.1239;
  const Expr centered = first_draws - 0.5;
  const Expr margin = -centered.apply(kAbs) + 0.5;
  const Expr count = ((tail * 2 / margin + spread) * centered + rate + 0.43).apply(kFloor);
  const Expr log_hat = (second_draws * height / (tail / (margin * margin) + spread)).apply(kLog);
  const Expr log_probability = count * rate.apply(kLog) - rate - (count + 1).apply(kLgamma);
  return first_accepted(b, count, (count >= 0) & (log_hat <= log_probability));
}

Expr small_poisson(Builder& b, Expr rate, Expr draw) {
  const Expr counts = rate.with(lower::count_up(b, lower::index_scalar(b, kSmallCounts))).to(DType::kFloat64);
  const Expr probabilities = rate.apply(BinaryFn::kPower, counts) * (-rate - (counts + 1).apply(kLgamma)).apply(kExp);
  const Expr bounds(b, b.emit(Op::kScan, ScanAttrs{}, {probabilities, lower::index_scalar(b, -1)}));
  return (bounds <= draw).to(DType::kFloat64).reduce(ReduceFn::kSum, {-1}, true);
}

}  // namespace

// Marsaglia and Tsang's method. A concentration below 1 is raised by 1, and the result scaled back.
Value random_gamma(Builder& b, const lower::RandomStream& stream, Value concentration) {
  const Expr draws = uniforms(b, stream, concentration, 3);
  const Expr alpha = Expr(b, concentration).column();
  const Expr mode = alpha.unless(alpha < 1, alpha + 1) - 1.0 / 3;
  const Expr normal = (draws.at(0) * 2 - 1).apply(kErfinv) * std::sqrt(2.0);
  const Expr cube = (normal * (mode * 9).apply(kRsqrt) + 1).apply(BinaryFn::kPower, 3);
  const Expr log_bound = normal * normal / 2 + mode * (cube.apply(kLog) - cube + 1);
  const Expr drawn = first_accepted(b, mode * cube, draws.at(1).apply(kLog) < log_bound);
  const Expr scale = draws.at(2).at(0, -1).column().apply(BinaryFn::kPower, alpha.apply(kReciprocal));
  return b.squeeze(drawn.unless(alpha < 1, drawn * scale), {-1});
}

Value random_poisson(Builder& b, const lower::RandomStream& stream, Value rate) {
  const Expr draws = uniforms(b, stream, rate, 2);
  const Expr mean = Expr(b, rate).column();
  const Expr small = small_poisson(b, mean, draws.at(0).at(0, -1).column());
  return b.squeeze(small.unless(mean >= kSmallRate, large_poisson(b, mean, draws.at(0), draws.at(1))), {-1});
}

}  // namespace thimble::tf
