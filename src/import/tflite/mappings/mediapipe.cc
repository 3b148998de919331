#include "import/tflite/mappings/mediapipe.h"

#include "ops/conv.h"
#include "ops/unpool.h"

namespace thimble::tflite {
namespace {

// These operators' options are the start of one of LiteRT's C structs, in 32-bit words.
enum Word : uint8_t { kPadding, kStrideX, kStrideY, kWidth, kHeight, kActivation };
constexpr int32_t kSamePadding = 1;

int32_t option(const Lowering& node, Word word) {
  const Bytes bytes = node.op.custom_options;
  expect(word < bytes.size() / sizeof(int32_t), "its options are cut short");
  int32_t value = 0;
  copy_bytes(&value, &bytes[word * sizeof(int32_t)], sizeof(int32_t));
  return value;
}

Window window_of(const Lowering& node) {
  const Padding padding = option(node, kPadding) == kSamePadding ? Padding::kSame : Padding::kExplicit;
  return {padding, {option(node, kStrideY)}, {option(node, kStrideX)}};
}

PoolAttrs pool_attrs(const Lowering& node) {
  return {.height = option(node, kHeight),
          .width = option(node, kWidth),
          .window = window_of(node),
          .clamp = clamp_of(static_cast<Activation>(option(node, kActivation)))};
}

}  // namespace

Values transpose_conv_bias(Lowering& node) {
  return node.emit(Op::kTransposeConv, ConvAttrs{window_of(node)}, {node.input(0), node.input(1), node.input(2)});
}

Values max_pool_with_argmax(Lowering& node) {
  const Value x = node.input(0);
  return {node.b.emit(Op::kPool, pool_attrs(node), {x}), node.b.emit(Op::kPoolTaps, pool_attrs(node), {x})};
}

Values max_unpool(Lowering& node) { return node.emit(Op::kUnpool, pool_attrs(node), {node.input(0), node.input(1)}); }

}  // namespace thimble::tflite
