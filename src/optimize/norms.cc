// Recognizes layer, RMS and instance norms that exporters spell out, in any way, by multiplying the formula out.
#include <array>
#include <map>
#include <valarray>

#include "ops/normalize.h"
#include "optimize/formula.h"
#include "optimize/passes.h"
#include "optimize/transposed.h"

namespace thimble {
namespace {

constexpr size_t kMostNodes = 16;
constexpr size_t kMostTerms = 8;
constexpr int64_t kMostChannels = 1 << 16;

// The powers of x, of its mean, of the mean of its square, and of the reciprocal of its deviation.
using Powers = std::array<int, 4>;
constexpr Powers kOne = {0, 0, 0, 0};
constexpr Powers kX = {1, 0, 0, 0};
constexpr Powers kSquare = {2, 0, 0, 0};
constexpr Powers kMean = {0, 1, 0, 0};
constexpr Powers kSquaredMean = {0, 2, 0, 0};
constexpr Powers kMeanSquare = {0, 0, 1, 0};
constexpr Powers kInverseDeviation = {0, 0, 0, 1};
constexpr Powers kScaledX = {1, 0, 0, 1};
constexpr Powers kScaledMean = {0, 1, 0, 1};

using ByChannel = std::valarray<double>;
using Polynomial = std::map<Powers, ByChannel>;

// Thrown at the first step that no norm takes.
struct Mismatch {};

void require(bool condition) {
  if (!condition) throw Mismatch();
}

bool is_near(const ByChannel& a, const ByChannel& b) { return ByChannel(abs(a - b) - 1e-7 * abs(a)).max() <= 0; }

class Expansion {
 public:
  Expansion(Rewriter& rewriter, Value x)
      : rewriter_(rewriter), x_(x), channels_(static_cast<size_t>(rewriter.static_dim(x, -1))) {
    values_[x] = term(kX, 1);
  }

  void take(const GraphNode& node) {
    const Polynomial a = value(node.inputs[0]);
    Polynomial& result = values_[node.outputs[0]];
    result = node.op == Op::kReduce ? reduce(node, a) : node.op == Op::kUnary ? unary(node, a) : binary(node, a);
    std::erase_if(result, [](const auto& entry) { return abs(entry.second).max() == 0; });
    require(result.size() <= kMostTerms);
  }

  Value emit_norm(Value result) {
    Polynomial terms = values_[result];
    const ByChannel scale = remove(terms, kScaledX);
    const ByChannel bias = remove(terms, kOne);
    require(attrs_ && (attrs_->centered == 0 || is_near(-scale, remove(terms, kScaledMean))) && terms.empty());
    attrs_->groups = axes_ == Dims{rewriter_.rank(x_) - 1} ? 0 : static_cast<int32_t>(channels_);
    return rewriter_.emit(Op::kNormalize, *attrs_, {x_, constant(scale), constant(bias)});
  }

 private:
  Polynomial term(const Powers& powers, double factor) const { return {{powers, ByChannel(factor, channels_)}}; }

  ByChannel remove(Polynomial& terms, const Powers& powers) const {
    const auto entry = terms.extract(powers);
    return entry ? entry.mapped() : ByChannel(channels_);
  }

  static double uniform(const ByChannel& factors) {
    require(factors.min() == factors.max());
    return factors[0];
  }

  Value constant(const ByChannel& numbers) {
    return rewriter_.constant(DType::kFloat32, {static_cast<int64_t>(channels_)},
                              Constant::own(std::vector<float>(std::begin(numbers), std::end(numbers))));
  }

  Polynomial value(Value input) {
    if (!rewriter_.is_constant(input)) return values_[input];
    require(rewriter_.type(input) == DType::kFloat32 && rewriter_.rank(input) <= rewriter_.rank(x_));
    const std::vector<double> numbers = *rewriter_.known_reals(input);
    require(std::ranges::all_of(numbers, [](double number) { return std::isfinite(number); }));
    if (numbers.size() == 1) return term(kOne, numbers[0]);
    require(numbers.size() == channels_ && rewriter_.static_dim(input, -1) == std::ssize(numbers));
    return {{kOne, ByChannel(numbers.data(), channels_)}};
  }

  Polynomial sum(Polynomial a, const Polynomial& b, double sign) const {
    for (const auto& [powers, factors] : b) a.try_emplace(powers, channels_).first->second += sign * factors;
    return a;
  }

  Polynomial product(const Polynomial& a, const Polynomial& b) const {
    Polynomial result;
    for (const auto& [left_powers, left] : a) {
      for (const auto& [right_powers, right] : b) {
        Powers powers = {};
        std::ranges::transform(left_powers, right_powers, powers.begin(), std::plus());
        result.try_emplace(powers, channels_).first->second += left * right;
      }
    }
    return result;
  }

  static Polynomial reciprocal(const Polynomial& a) {
    require(a.size() == 1 && abs(a.begin()->second).min() > 0);
    Powers powers = {};
    std::ranges::transform(a.begin()->first, powers.begin(), std::negate());
    return {{powers, 1.0 / a.begin()->second}};
  }

  // Of a multiple of the variance, plus a little.
  Polynomial inverse_root(Polynomial a) {
    const double weight = uniform(remove(a, kMeanSquare));
    const double mean_weight = uniform(remove(a, kSquaredMean));
    const double epsilon = uniform(remove(a, kOne));
    require(!attrs_ && a.empty() && weight > 0 && (mean_weight == 0 || std::abs(mean_weight + weight) < 1e-9 * weight));
    attrs_ = {.epsilon = static_cast<float>(epsilon / weight), .centered = mean_weight != 0 ? 1 : 0};
    return term(kInverseDeviation, 1 / std::sqrt(weight));
  }

  Polynomial power(const Polynomial& a, double exponent) {
    if (exponent == 2) return product(a, a);
    if (exponent == -1) return reciprocal(a);
    require(std::abs(exponent) == 0.5);
    return exponent < 0 ? inverse_root(a) : reciprocal(inverse_root(a));
  }

  Polynomial unary(const GraphNode& node, const Polynomial& a) {
    using enum UnaryFn;
    const UnaryFn function = node.attrs<UnaryAttrs>().function;
    if (function == kNegate) return sum({}, a, -1);
    return power(a, function == kSquare       ? 2
                    : function == kSqrt       ? 0.5
                    : function == kRsqrt      ? -0.5
                    : function == kReciprocal ? -1
                                              : 0);
  }

  Polynomial binary(const GraphNode& node, const Polynomial& a) {
    const auto attrs = node.attrs<BinaryAttrs>();
    Polynomial b = value(node.inputs[1]);
    require(attrs.clamp.is_open());
    switch (attrs.function) {
      case BinaryFn::kAdd:
        return sum(a, b, 1);
      case BinaryFn::kSubtract:
        return sum(a, b, -1);
      case BinaryFn::kMultiply:
        return product(a, b);
      case BinaryFn::kDivide:
        return product(a, reciprocal(b));
      case BinaryFn::kSquaredDifference:
        return power(sum(a, b, -1), 2);
      default:
        require(attrs.function == BinaryFn::kPower && rewriter_.is_constant(node.inputs[1]));
        return power(a, uniform(remove(b, kOne)));
    }
  }

  // Gives the number of elements that each statistic is of, which is not positive if it is unknown.
  double settle_axes(const GraphNode& node) {
    const int rank = rewriter_.rank(x_);
    const Value listed = node.optional_input(1);
    std::optional<Dims> axes = listed != Value::kAbsent ? rewriter_.known_ints(listed) : std::nullopt;
    axes = Transposed{x_, iota(0, rank)}.source_axes(axes);
    require(axes && !axes->empty());
    std::ranges::sort(*axes);
    Dims spatial = iota(0, rank - 1);
    std::erase(spatial, 0);
    require((axes_.empty() || axes == axes_) && (axes == Dims{rank - 1} || axes == spatial));
    axes_ = *axes;
    double count = 1;
    for (const int64_t axis : axes_) {
      count *= std::max(static_cast<double>(rewriter_.static_dim(x_, static_cast<int>(axis))), 0.0);
    }
    return count;
  }

  Polynomial reduce(const GraphNode& node, const Polynomial& a) {
    const auto attrs = node.attrs<ReduceAttrs>();
    const double count = settle_axes(node);
    require(attrs.keep_dims != 0 &&
            (attrs.function == ReduceFn::kMean || (attrs.function == ReduceFn::kSum && count > 0)));
    Polynomial result;
    for (const auto& [powers, factors] : a) {
      require(powers[0] >= 0 && powers[0] <= kSquare[0]);
      const Powers statistic = powers[0] == 0 ? kOne : powers[0] == 1 ? kMean : kMeanSquare;
      const Polynomial rest = term({0, powers[1], powers[2], powers[3]}, uniform(factors));
      result = sum(result, product(rest, term(statistic, 1)), attrs.function == ReduceFn::kSum ? count : 1);
    }
    return result;
  }

  Rewriter& rewriter_;
  Value x_;
  size_t channels_;
  std::map<Value, Polynomial> values_;
  Dims axes_;
  std::optional<NormalizeAttrs> attrs_;
};

bool is_reduction(const GraphNode& node) { return node.op == Op::kReduce; }
bool is_arithmetic(const GraphNode& node) {
  return node.op == Op::kUnary || node.op == Op::kBinary || is_reduction(node);
}

}  // namespace

Value find_norm(Rewriter& rewriter, const GraphNode& node) {
  if (node.op != Op::kBinary) return Value::kAbsent;
  // A layer norm ends in an RMS norm, so the longest formula is tried first.
  const std::vector<Formula> formulas = find_formulas(rewriter, node, kMostNodes, is_arithmetic);
  for (auto formula = formulas.rbegin(); formula != formulas.rend(); ++formula) {
    const std::optional<Dims>& dims = rewriter.info(formula->x).dims;
    if (!dims || dims->empty() || dims->back() <= 0 || dims->back() > kMostChannels ||
        std::ranges::none_of(formula->nodes, is_reduction)) {
      continue;
    }
    try {
      Expansion expansion(rewriter, formula->x);
      for (const GraphNode& step : formula->nodes) expansion.take(step);
      return expansion.emit_norm(node.outputs[0]);
    } catch (const Mismatch&) {
      continue;
    }
  }
  return Value::kAbsent;
}

}  // namespace thimble
