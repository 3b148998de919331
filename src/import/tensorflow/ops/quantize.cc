// Operators that quantize, dequantize, or only pretend to.
#include <cfloat>

#include "import/common/arithmetic.h"
#include "import/tensorflow/ops/mappings.h"
#include "import/tensorflow/ops/ranged.h"

namespace thimble::tf {
namespace {

using enum UnaryFn;

Values fake_quant(Lowering& node) {
  Builder& b = node.b;
  const bool has_inputs = node.input_count() > 1;
  const Value low = has_inputs ? node.input(1) : b.scalar(node.real("min", -6));
  const Value high = has_inputs ? node.input(2) : b.scalar(node.real("max", 6));
  return {
      lower::fake_quantize(b, node.input(0), low, high, int_attribute(node, "num_bits", 8), node.flag("narrow_range"))};
}

// With an `axis`, the range is a vector, which this lines up with the input.
Expr along_axis(const Lowering& node, Expr bound) {
  const int axis = int_attribute(node, "axis", -1);
  if (axis == -1) return bound;
  return bound.unsqueeze(iota(1, node.b.rank(node.input(0)) - lower::positive_axis(node.b, node.input(0), axis)));
}

Range along_axis(const Lowering& node, const Range& range) {
  return {along_axis(node, range.low), along_axis(node, range.high)};
}

// The greatest factor that takes the range into [least, most].
Expr fitting_scale(const Range& range, Expr least, Expr most) {
  const auto from_side = [](Expr limit, Expr bound) { return (limit / bound).unless(limit * bound <= 0, FLT_MAX); };
  return from_side(least, range.low).min(from_side(most, range.high));
}

Range range_to_simulate(const Lowering& node, bool is_given) {
  if (is_given && node.input_count() > 1) return along_axis(node, Range::of(node, 1));
  const Expr x = operand(node, 0);
  if (is_given) return {x.with(node.real("input_min", 0)), x.with(node.real("input_max", 0))};
  const int axis = int_attribute(node, "axis", -1);
  if (axis == -1) return {x.reduce_all(ReduceFn::kMin), x.reduce_all(ReduceFn::kMax)};
  Dims others = iota(0, node.b.rank(x));
  others.erase(others.begin() + lower::positive_axis(node.b, x, axis));
  return {x.reduce(ReduceFn::kMin, others, true), x.reduce(ReduceFn::kMax, others, true)};
}

template <bool kRangeGivenByDefault>
Values quantize_and_dequantize(Lowering& node) {
  const Expr x = operand(node, 0);
  const Expr bits = node.input_count() > 3 ? operand(node, 3).to(x.type()) : x.with(int_attribute(node, "num_bits", 8));
  const Expr levels = x.with(2).apply(BinaryFn::kPower, bits);
  const bool is_signed = node.flag("signed_input", true);
  const Expr least = is_signed ? levels / -2 + (node.flag("narrow_range") ? 1 : 0) : x.with(0);
  const Expr most = (is_signed ? levels / 2 : levels) - 1;
  const bool is_given = node.flag("range_given", kRangeGivenByDefault);
  const Expr scale = fitting_scale(range_to_simulate(node, is_given), least, most);
  const Expr steps = is_given ? (x * scale).min(most).max(least) : x * scale;
  const bool ties_go_up = choice(node, "round_mode", {"HALF_TO_EVEN", "HALF_UP"}) == 1;
  return {(ties_go_up ? (steps + 0.5).apply(kFloor) : steps.apply(kRound)) / scale};
}

enum Mode : uint8_t { kMinCombined, kMinFirst, kScaled };

size_t mode_of(const Lowering& node) { return choice(node, "mode", {"MIN_COMBINED", "MIN_FIRST", "SCALED"}); }

double least_scaled(const Lowering& node, DType type) { return lowest(type) + (node.flag("narrow_range") ? 1 : 0); }

// The range is first widened to hold zero, and to be no point.
Values quantize(Lowering& node) {
  const DType type = stored_type(node, "T");
  const Expr x = operand(node, 0);
  const Range asked = Range::of(node, 1);
  const Expr least_span =
      asked.low.apply(kAbs).max(asked.high.apply(kAbs)).max(1) * node.real("ensure_minimum_range", 0.01F);
  const Range range = {asked.low.min(0), asked.high.max(asked.low.min(0) + least_span).max(0)};
  const size_t mode = mode_of(node);
  if (mode == kScaled) {
    const Expr least = x.with(least_scaled(node, type));
    const Expr most = x.with(highest(type));
    const Expr scale = fitting_scale(range, least, most);
    const bool ties_to_even = choice(node, "round_mode", {"HALF_AWAY_FROM_ZERO", "HALF_TO_EVEN"}) == 1;
    const Expr steps = (x * along_axis(node, scale)).max(least).apply(ties_to_even ? kRound : kRoundAway);
    return Range{least / scale, most / scale}.with(steps.to(type));
  }
  const Range lined_up = along_axis(node, range);
  if (mode == kMinFirst) return range.with(lined_up.quantize(x, type, DType::kFloat32));
  const Expr scale = x.with(highest(type) - lowest(type)) / (lined_up.high - lined_up.low);
  return range.with(((x - lined_up.low) * scale + lowest(type)).apply(kRoundAway).to(type));
}

Expr dequantized(const Lowering& node) {
  const DType type = stored_type(node, "T");
  const Range range = along_axis(node, Range::of(node, 1));
  const size_t mode = mode_of(node);
  if (mode == kMinFirst) return range.dequantize(operand(node, 0));
  const Expr stored = operand(node, 0).to(DType::kFloat32);
  if (mode == kMinCombined) return (stored - lowest(type)) * range.step(type).to(DType::kFloat32) + range.low;
  const Expr from_high = range.high / highest(type);
  return stored * (is_unsigned(type) ? from_high : from_high.max(range.low / least_scaled(node, type)));
}

Values dequantize(Lowering& node) { return {dequantized(node).to(node.type("dtype", DType::kFloat32))}; }

// It always holds zero.
Range used_range(const Lowering& node) {
  const auto end = [&](ReduceFn function) {
    return Range::of(node, 1).dequantize(operand(node, 0).reduce_all(function)).to(DType::kFloat32);
  };
  return {end(ReduceFn::kMin).min(0), end(ReduceFn::kMax)};
}

Values requantization_range(Lowering& node) {
  const Range range = used_range(node);
  return {range.low, range.high};
}

// Unlike quantizing, this rounds once, from the range's own low end.
Values requantize(Lowering& node) {
  const DType type = stored_type(node, "out_type");
  const Range range = node.input_count() > 3 ? Range::of(node, 3) : used_range(node);
  const Expr size = range.step(type);
  const Expr steps = ((Range::of(node, 1).dequantize(operand(node, 0)) - range.low) / size).unless(size.equals(0), 0);
  return range.with((steps.apply(kRoundAway) + lowest(type)).to(type));
}

constexpr const char* kRangedOutputs = "output output_min output_max";

constexpr Mapping kMappings[] = {
    {"Dequantize", dequantize},
    {"FakeQuantWithMinMaxArgs", fake_quant},
    {"FakeQuantWithMinMaxVars", fake_quant},
    {"FakeQuantWithMinMaxVarsPerChannel", fake_quant},
    {"QuantizeAndDequantize", quantize_and_dequantize<false>},
    {"QuantizeAndDequantizeV2", quantize_and_dequantize<false>},
    {"QuantizeAndDequantizeV3", quantize_and_dequantize<true>},
    {"QuantizeAndDequantizeV4", quantize_and_dequantize<false>},
    {"QuantizeDownAndShrinkRange", requantize, kRangedOutputs},
    {"QuantizeV2", quantize, kRangedOutputs},
    {"RequantizationRange", requantization_range, "output_min output_max"},
    {"Requantize", requantize, kRangedOutputs},
};

}  // namespace

Mappings quantize_mappings() { return kMappings; }

}  // namespace thimble::tf
