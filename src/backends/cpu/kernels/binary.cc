// Kernels that combine two tensors element by element.
#include "backends/cpu/element_kernels.h"
#include "backends/cpu/kernels/vector.h"

namespace thimble::cpu::THIMBLE_ISA {
namespace {

// Calls body(a, b, output, lanes) with the addresses of each vector.
template <class Element, class Body>
THIMBLE_INLINE void for_pairs(const BroadcastRows& block, const Body& body) {
  constexpr hn::Rebind<Element, hn::ScalableTag<float>> kTag;
  const BroadcastRows rows = block;
  // An operand that repeats is read from here, at an index that is masked to 0.
  Element repeated[2][kLanes];
  const size_t masks[2] = {rows.operands[0].repeats ? 0 : SIZE_MAX, rows.operands[1].repeats ? 0 : SIZE_MAX};
  auto* output = reinterpret_cast<Element*>(rows.output);
  THIMBLE_KEEP_LOOP
  for (size_t row = 0; row < rows.rows; ++row, output += rows.length) {
    const Element* from[2];
    THIMBLE_UNROLL
    for (int side = 0; side < 2; ++side) {
      from[side] = reinterpret_cast<const Element*>(rows.operands[side].data) + row * rows.operands[side].row_step;
      if (masks[side] != 0) continue;
      store(kTag, hn::Set(kTag, *from[side]), repeated[side]);
      from[side] = repeated[side];
    }
    for_vectors(rows.length, [&](size_t at, auto lanes) THIMBLE_LAMBDA {
      body(from[0] + (at & masks[0]), from[1] + (at & masks[1]), output + at, lanes);
    });
  }
}

}  // namespace

void binary_f32(const BinaryRule& rule, const BroadcastRows& rows) {
  const Clamper clamp(rule.bounds);
  const auto apply = [&](const auto& function) THIMBLE_LAMBDA {
    for_pairs<float>(rows, [&](const float* a, const float* b, float* to, auto lanes) THIMBLE_LAMBDA {
      store(kFloats, clamp(function(load(kFloats, a, lanes), load(kFloats, b, lanes))), to, lanes);
    });
  };
  switch (rule.function) {
    case BinaryFn::kAdd:
      return apply([](Floats a, Floats b) THIMBLE_LAMBDA { return hn::Add(a, b); });
    case BinaryFn::kSubtract:
      return apply([](Floats a, Floats b) THIMBLE_LAMBDA { return hn::Sub(a, b); });
    case BinaryFn::kMultiply:
      return apply([](Floats a, Floats b) THIMBLE_LAMBDA { return hn::Mul(a, b); });
    case BinaryFn::kDivide:
      return apply([](Floats a, Floats b) THIMBLE_LAMBDA { return divide(a, b); });
    case BinaryFn::kMinimum:
      return apply([](Floats a, Floats b) THIMBLE_LAMBDA { return minimum(a, b); });
    case BinaryFn::kMaximum:
      return apply([](Floats a, Floats b) THIMBLE_LAMBDA { return maximum(a, b); });
    case BinaryFn::kSquaredDifference:
      return apply([](Floats a, Floats b) THIMBLE_LAMBDA { return hn::Mul(hn::Sub(a, b), hn::Sub(a, b)); });
    default:
      return apply([](Floats a, Floats b) THIMBLE_LAMBDA { return prelu(a, b); });
  }
}

void binary_q8(const BinaryRule& rule, const BroadcastRows& rows) {
  const Clamper clamp(rule.bounds);
  const ByteReader a_reader(rule.codes[0]);
  const ByteReader b_reader(rule.codes[1]);
  const Floats a_scale = splat(rule.scales[0]);
  const Floats b_scale = splat(rule.scales[1]);
  const bool is_product = rule.function == BinaryFn::kMultiply;
  for_pairs<uint8_t>(rows, [&](const uint8_t* a_from, const uint8_t* b_from, uint8_t* to, auto lanes) THIMBLE_LAMBDA {
    const Floats a = a_reader.floats(a_from, lanes);
    const Floats b = b_reader.floats(b_from, lanes);
    const Floats steps =
        is_product ? hn::Mul(hn::Mul(a, b), a_scale) : hn::Add(hn::Mul(a, a_scale), hn::Mul(b, b_scale));
    store_low_bytes(clamp.requantize(steps), to, lanes);
  });
}

}  // namespace thimble::cpu::THIMBLE_ISA
