// Float softmax.
#include "backends/cpu/element_kernels.h"
#include "backends/cpu/kernels/exponential.h"

namespace thimble::cpu::THIMBLE_ISA {
namespace {

// Vectors `step` apart. Either they run along the axis and all their lanes are one softmax, or each lane is one.
struct Sequence {
  const float* input;
  float* output;
  size_t count;
  size_t step;
  size_t lanes;
  size_t last_lanes;
  bool is_along;
};

void softmax(const SoftmaxRule& rule, const Sequence& sequence) {
  const Floats beta = splat(rule.beta);
  // Calls body(logits, place, lanes); lanes that are not there hold -infinity.
  const auto each = [&](const auto& body) THIMBLE_LAMBDA {
    THIMBLE_KEEP_LOOP
    for (size_t index = 0, at = 0; index < sequence.count; ++index, at += sequence.step) {
      const size_t lanes = index + 1 == sequence.count ? sequence.last_lanes : sequence.lanes;
      const Floats logits = hn::Mul(load(kFloats, sequence.input + at, lanes), beta);
      body(hn::IfThenElse(hn::FirstN(kFloats, lanes), logits, splat(-INFINITY)), sequence.output + at, lanes);
    }
  };
  Floats highest = splat(-INFINITY);
  each([&](Floats logits, float* /*to*/, size_t /*lanes*/)
           THIMBLE_LAMBDA { highest = at_least(highest, hn::IfThenElse(hn::IsNaN(logits), highest, logits)); });
  if (sequence.is_along) highest = hn::MaxOfLanes(kFloats, highest);

  // For a logarithm the highest are counted apart, so that terms too small to change 1 are kept.
  Floats sum = splat(0);
  Floats ties = splat(0);
  each([&](Floats logits, float* to, size_t lanes) THIMBLE_LAMBDA {
    const Floats shifted = hn::Sub(logits, highest);
    Floats power = small_exp(shifted);
    if (rule.logarithm) {
      const auto is_highest = hn::Eq(shifted, splat(0));
      ties = hn::Add(ties, hn::IfThenElseZero(is_highest, splat(1)));
      power = hn::IfThenZeroElse(is_highest, power);
    }
    sum = hn::Add(sum, power);
    store(kFloats, rule.logarithm ? shifted : power, to, lanes);
  });
  if (sequence.is_along) sum = hn::SumOfLanes(kFloats, sum);
  if (rule.logarithm) sum = hn::Add(sum, hn::Sub(sequence.is_along ? hn::SumOfLanes(kFloats, ties) : ties, splat(1)));

  const Floats factor = rule.logarithm ? splat(1) : hn::Div(splat(1), sum);
  const Floats shift = rule.logarithm ? hn::IfThenElse(hn::IsNaN(sum), sum, hn::Log1p(kFloats, sum)) : splat(0);
  each([&](Floats /*logits*/, float* to, size_t lanes)
           THIMBLE_LAMBDA { store(kFloats, hn::MulSub(load(kFloats, to, lanes), factor, shift), to, lanes); });
}

}  // namespace

void softmax_f32(const SoftmaxRule& rule, const float* input, float* output, size_t blocks) {
  constexpr size_t kFull = kLanes;
  const size_t block_size = rule.length * rule.stride;
  for (size_t start = 0; start < blocks * block_size; start += block_size) {
    if (rule.stride == 1) {
      softmax(rule, {input + start, output + start, ceil_div(rule.length, kFull), kFull, kFull,
                     (rule.length - 1) % kFull + 1, true});
      continue;
    }
    for (size_t lane = 0; lane < rule.stride; lane += kFull) {
      const size_t lanes = std::min(kFull, rule.stride - lane);
      softmax(rule, {input + start + lane, output + start + lane, rule.length, rule.stride, lanes, lanes, false});
    }
  }
}

}  // namespace thimble::cpu::THIMBLE_ISA
