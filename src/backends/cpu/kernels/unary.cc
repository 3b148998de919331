// Kernels that map each element on its own.
#include "backends/cpu/element_kernels.h"
#include "backends/cpu/kernels/exponential.h"

namespace thimble::cpu::THIMBLE_ISA {
namespace {

template <class Function>
void map_floats(const float* input, float* output, size_t count, const Function& function) {
  // The ragged end goes through a buffer, so that the function is compiled once.
  float last[kLanes] = {};
  const size_t spare = count % kLanes;
  if (spare != 0) store(kFloats, load(kFloats, input + count - spare, spare), last);
  THIMBLE_KEEP_LOOP
  for (size_t at = 0; at < count; at += kLanes) {
    const bool is_whole = count - at >= kLanes;
    store(kFloats, function(load(kFloats, is_whole ? input + at : last)), is_whole ? output + at : last);
  }
  if (spare != 0) store(kFloats, load(kFloats, last), output + count - spare, spare);
}

// 32-bit Arm's vectors only estimate it, and get infinity wrong.
THIMBLE_INLINE Floats square_root(Floats x) { return hn::IfThenElse(hn::Eq(x, splat(INFINITY)), x, hn::Sqrt(x)); }

}  // namespace

void unary_f32(const ElementMap& map, const void* input, void* output, size_t count) {
  const auto apply = [&](const auto& function) {
    map_floats(static_cast<const float*>(input), static_cast<float*>(output), count, function);
  };
  const Floats alpha = splat(map.unary.alpha);
  const Floats beta = splat(map.unary.beta);
  switch (map.unary.function) {
    case UnaryFn::kClamp:
      return apply([=](Floats x) THIMBLE_LAMBDA { return at_most(at_least(x, alpha), beta); });
    case UnaryFn::kAbs:
      return apply([](Floats x) THIMBLE_LAMBDA { return hn::Abs(x); });
    case UnaryFn::kNegate:
      return apply([](Floats x) THIMBLE_LAMBDA { return hn::Neg(x); });
    case UnaryFn::kSquare:
      return apply([](Floats x) THIMBLE_LAMBDA { return hn::Mul(x, x); });
    case UnaryFn::kSqrt:
      return apply([](Floats x) THIMBLE_LAMBDA { return square_root(x); });
    case UnaryFn::kRsqrt:
      return apply([](Floats x) THIMBLE_LAMBDA { return divide(splat(1), square_root(x)); });
    case UnaryFn::kReciprocal:
      return apply([](Floats x) THIMBLE_LAMBDA { return divide(splat(1), x); });
    case UnaryFn::kExp:
      return apply([](Floats x) THIMBLE_LAMBDA { return exp(x); });
    case UnaryFn::kTanh:
      return apply([](Floats x) THIMBLE_LAMBDA { return tanh(x); });
    case UnaryFn::kSigmoid:
      return apply([](Floats x) THIMBLE_LAMBDA { return sigmoid(x); });
    case UnaryFn::kLeakyRelu:
      return apply([=](Floats x) THIMBLE_LAMBDA { return prelu(x, alpha); });
    case UnaryFn::kHardSigmoid:
      return apply([=](Floats x)
                       THIMBLE_LAMBDA { return at_most(at_least(hn::MulAdd(x, alpha, beta), splat(0)), splat(1)); });
    case UnaryFn::kHardSwish:
      return apply([](Floats x) THIMBLE_LAMBDA { return hard_swish(x); });
    case UnaryFn::kSwish:
      return apply([](Floats x) THIMBLE_LAMBDA { return hn::Mul(x, sigmoid(x)); });
    case UnaryFn::kGelu:
      return apply([](Floats x) THIMBLE_LAMBDA { return gelu(x); });
    default:
      return apply([](Floats x) THIMBLE_LAMBDA {
        constexpr float kSlope = 1.5957691F;  // sqrt(8 / pi)
        return hn::Mul(x, sigmoid(hn::Mul(x, hn::MulAdd(hn::Mul(x, x), splat(0.044715F * kSlope), splat(kSlope)))));
      });
  }
}

void look_up(const ElementMap& map, const void* input, void* output, size_t count) {
  const auto* from = static_cast<const uint8_t*>(input);
  auto* to = static_cast<uint8_t*>(output);
  const uint8_t* table = map.table;
  size_t at = 0;
  // A shuffle looks up 16 entries, which beats a load for each byte only with wide vectors.
  if constexpr (kLanes >= 8) {
    for (; at + 4 * kLanes <= count; at += 4 * kLanes) {
      auto index = load(kBytes, from + at);
      auto found = hn::Zero(kBytes);
      THIMBLE_UNROLL
      for (size_t row = 0; row < 256; row += 16) {
        // An index outside this row gets its top bit set, and gives zero.
        found = hn::Or(found, hn::TableLookupBytesOr0(hn::LoadDup128(kBytes, table + row),
                                                      hn::SaturatedAdd(index, hn::Set(kBytes, 0x70))));
        index = hn::Sub(index, hn::Set(kBytes, 16));
      }
      store(kBytes, found, to + at);
    }
  }
  for (; at < count; ++at) to[at] = table[from[at]];
}

void flip_sign_bits(const ElementMap& /*map*/, const void* input, void* output, size_t count) {
  for_vectors<4 * kLanes>(count, [&](size_t at, auto lanes) THIMBLE_LAMBDA {
    store(kBytes, hn::Xor(load(kBytes, static_cast<const uint8_t*>(input) + at, lanes), hn::Set(kBytes, 0x80)),
          static_cast<uint8_t*>(output) + at, lanes);
  });
}

void quantize(const ElementMap& map, const void* input, void* output, size_t count) {
  const Clamper clamp(map.bounds);
  const Floats scale = splat(map.scale);
  for_vectors(count, [&](size_t at, auto lanes) THIMBLE_LAMBDA {
    const Floats x = load(kFloats, static_cast<const float*>(input) + at, lanes);
    store_low_bytes(clamp.requantize(hn::IfThenZeroElse(hn::IsNaN(x), divide(x, scale))),
                    static_cast<uint8_t*>(output) + at, lanes);
  });
}

void dequantize(const ElementMap& map, const void* input, void* output, size_t count) {
  const ByteReader reader(map.input_code);
  const Floats scale = splat(map.scale);
  for_vectors(count, [&](size_t at, auto lanes) THIMBLE_LAMBDA {
    store(kFloats, hn::Mul(reader.floats(static_cast<const uint8_t*>(input) + at, lanes), scale),
          static_cast<float*>(output) + at, lanes);
  });
}

}  // namespace thimble::cpu::THIMBLE_ISA
