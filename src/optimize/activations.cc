// Recognizes float activations that exporters spell out, in any way, by the values that they give.
//
// Only arithmetic around one curve is tried. That is smooth in pieces, so agreeing at many points it agrees everywhere.
#include <map>

#include "optimize/formula.h"
#include "optimize/passes.h"

namespace thimble {
namespace {

constexpr size_t kMostNodes = 12;
// Of the argument's size: exporters round constants such as sqrt(2 / pi).
constexpr double kTolerance = 4e-7;

bool is_elementwise(const GraphNode& node) { return node.op == Op::kUnary || node.op == Op::kBinary; }

bool is_curve(const GraphNode& node) {
  if (node.op == Op::kBinary) return !node.attrs<BinaryAttrs>().clamp.is_open();
  const UnaryFn function = node.attrs<UnaryAttrs>().function;
  return function != UnaryFn::kNegate && function != UnaryFn::kSquare && function != UnaryFn::kReciprocal;
}

// NaN for a function that has no place in an activation.
double apply_node(const GraphNode& node, double a, double b) {
  if (node.op == Op::kUnary) {
    using enum UnaryFn;
    const auto attrs = node.attrs<UnaryAttrs>();
    for (const UnaryFn allowed : {kNegate, kSquare, kReciprocal, kClamp, kHardSigmoid, kSigmoid, kTanh, kErf, kErfc}) {
      if (attrs.function == allowed) return apply_unary(attrs, a);
    }
    return NAN;
  }
  const auto attrs = node.attrs<BinaryAttrs>();
  if (attrs.function == BinaryFn::kPower) return attrs.clamp.apply(b == 2 || b == 3 ? std::pow(a, b) : NAN);
  if (static_cast<uint32_t>(attrs.function) > static_cast<uint32_t>(BinaryFn::kDivide)) return NAN;
  const double results[] = {a + b, a - b, a * b, a / b};
  return attrs.clamp.apply(results[static_cast<size_t>(attrs.function)]);
}

double evaluate(const Rewriter& rewriter, const Formula& formula, double x) {
  std::map<Value, double> values = {{formula.x, x}};
  const int rank = rewriter.has_rank(formula.x) ? rewriter.rank(formula.x) : 0;
  const auto number = [&](Value value) -> double {
    if (!rewriter.is_constant(value)) return values[value];
    return rewriter.rank(value) <= rank ? rewriter.lone_number(value).value_or(NAN) : NAN;
  };
  for (const GraphNode& node : formula.nodes) {
    values[node.outputs[0]] = apply_node(node, number(node.inputs.front()), number(node.inputs.back()));
  }
  return values[formula.nodes.back().outputs[0]];
}

bool spells(const Rewriter& rewriter, const Formula& formula, UnaryFn function) {
  for (double size = 0.3; size < 1e12; size *= size < 10 ? 1.25 : 100) {
    for (const double x : {size, -size}) {
      if (!(std::abs(evaluate(rewriter, formula, x) - apply_unary({function}, x)) <= kTolerance * size)) return false;
    }
  }
  return true;
}

}  // namespace

Value find_activation(Rewriter& rewriter, const GraphNode& node) {
  if (node.op != Op::kBinary) return Value::kAbsent;
  for (const Formula& formula : find_formulas(rewriter, node, kMostNodes, is_elementwise)) {
    if (std::ranges::count_if(formula.nodes, is_curve) != 1) continue;
    for (const UnaryFn function : {UnaryFn::kSwish, UnaryFn::kHardSwish, UnaryFn::kGelu, UnaryFn::kGeluTanh}) {
      if (spells(rewriter, formula, function)) return rewriter.unary(function, formula.x);
    }
  }
  return Value::kAbsent;
}

}  // namespace thimble
