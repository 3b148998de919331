// What the elementwise and softmax kernels are given.
#pragma once

#include "backends/cpu/layer.h"
#include "ops/elementwise.h"

namespace thimble::cpu {

// For kernels that map each element on its own. Each reads only the fields that it needs.
struct ElementMap {
  UnaryAttrs unary;
  const uint8_t* table = nullptr;  // the output for each input byte
  float scale = 1;
  ByteCode input_code;
  Bounds bounds;
};
using MapFunction = void(const ElementMap& map, const void* input, void* output, size_t count);

constexpr bool has_unary_kernel(UnaryFn function) {
  using enum UnaryFn;
  for (const UnaryFn tuned : {kClamp,      kAbs,         kNegate,    kSquare, kFloor, kCeil,    kSqrt,     kRsqrt,
                              kReciprocal, kExp,         kLog,       kLog1p,  kTanh,  kSigmoid, kSoftplus, kLeakyRelu,
                              kElu,        kHardSigmoid, kHardSwish, kSwish,  kGelu,  kGeluTanh}) {
    if (function == tuned) return true;
  }
  return false;
}

THIMBLE_PER_ISA(unary_f32, MapFunction)
THIMBLE_PER_ISA(look_up, MapFunction)
THIMBLE_PER_ISA(flip_sign_bits, MapFunction)
THIMBLE_PER_ISA(quantize, MapFunction)
THIMBLE_PER_ISA(dequantize, MapFunction)

struct BinaryRule {
  BinaryFn function = BinaryFn::kAdd;  // up to kPrelu in float, and kMultiply in 8-bit
  Bounds bounds;
  ByteCode codes[2];
  float scales[2] = {};  // as in QuantizedBinary
};

// Rows of output, one after another.
struct BroadcastRows {
  struct Operand {
    const std::byte* data;
    size_t row_step;  // in elements
    bool repeats;     // one element serves the whole row
  };
  static constexpr size_t kMostOperands = 3;
  Operand operands[kMostOperands];
  std::byte* output;
  size_t rows;
  size_t length;
};

THIMBLE_PER_ISA(binary_f32, void(const BinaryRule&, const BroadcastRows&))
THIMBLE_PER_ISA(binary_q8, void(const BinaryRule&, const BroadcastRows&))

// Along the first axis of [length, stride].
struct SoftmaxRule {
  size_t length = 0;
  size_t stride = 0;
  float beta = 1;
  bool logarithm = false;
};

THIMBLE_PER_ISA(softmax_f32, void(const SoftmaxRule&, const float* input, float* output, size_t blocks))

}  // namespace thimble::cpu
