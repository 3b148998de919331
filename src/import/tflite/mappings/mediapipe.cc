#include "import/tflite/mappings/mediapipe.h"

#include "import/common/arranging.h"
#include "import/common/expression.h"
#include "import/common/shapes.h"
#include "import/tflite/mappings/custom_options.h"
#include "ops/conv.h"
#include "ops/indexing.h"
#include "ops/movement.h"
#include "ops/unpool.h"

namespace thimble::tflite {
namespace {

using lower::Expr;

// The layers' options are the start of one of LiteRT's C structs, in 32-bit words.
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

// Index `at` of the last axis, which is dropped.
Expr component(Builder& b, Value x, int64_t at) { return {b, b.gather(x, lower::index_scalar(b, at), -1)}; }

Expr float_dim(Builder& b, Value x, int axis) { return {b, b.cast(b.dim(x, axis), DType::kFloat32)}; }

// Images [B, H, W, C], with zeros all around them, at the positions [B, ...].
Expr sample_bilinear(Builder& b, Value images, Expr x, Expr y) {
  const Value margins = b.reshape(b.ints({0, 0, 1, 2, 1, 2, 0, 0}), Dims{4, 2});
  const Value padded = b.emit(Op::kPad, PadAttrs{}, {images, margins});
  x = x.max(-1).min(float_dim(b, images, 2)) + 1;
  y = y.max(-1).min(float_dim(b, images, 1)) + 1;
  const Expr left = x.apply(UnaryFn::kFloor);
  const Expr top = y.apply(UnaryFn::kFloor);
  const Value corners = b.cast(lower::pack(b, {top, left}, -1), DType::kInt32);
  const auto pixels = [&](int64_t down, int64_t across) {
    return Expr(b, b.emit(Op::kGatherNd, GatherNdAttrs{1}, {padded, b.add(corners, b.ints({down, across}))}));
  };
  const auto blend = [](Expr from, Expr to, Expr share) { return from + (to - from) * share.column(); };
  const Expr share = x - left;
  return blend(blend(pixels(0, 0), pixels(0, 1), share), blend(pixels(1, 0), pixels(1, 1), share), y - top);
}

// Row 0 or 1 of a 4x4 matrix times (x, y, 0, 1).
Expr transformed(Builder& b, Value matrix, int64_t row, Expr x, Expr y) {
  const Value entries = b.reshape(matrix, Dims{16});
  return x * component(b, entries, 4 * row) + y * component(b, entries, 4 * row + 1) +
         component(b, entries, 4 * row + 3);
}

// The first version of these operators had other options, and ran on GPUs alone.
flexbuffers::Map second_version_options(const Lowering& node) {
  const flexbuffers::Map options = custom_options(node).AsMap();
  if (options["output_width"].IsNull()) throw Refusal{"version 1 options"};
  return options;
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

Values resampler(Lowering& node) {
  Builder& b = node.b;
  return {sample_bilinear(b, node.input(0), component(b, node.input(1), 0), component(b, node.input(1), 1))};
}

// The matrix takes the centre of each output pixel to a place in the image.
Values transform_tensor_bilinear(Lowering& node) {
  Builder& b = node.b;
  const flexbuffers::Map options = second_version_options(node);
  const auto centres = [&](const char* size, const Dims& shape) {
    const Value indices = lower::count_up(b, lower::index_scalar(b, options[size].AsInt32()));
    return Expr(b, b.reshape(b.cast(indices, DType::kFloat32), shape)) + 0.5;
  };
  const Expr columns = centres("output_width", {1, 1, -1});
  const Expr rows = centres("output_height", {1, -1, 1});
  const Value image = node.input(0);
  const Expr x = transformed(b, node.input(1), 0, columns, rows) - 0.5;
  const Expr y = transformed(b, node.input(1), 1, columns, rows) - 0.5;
  const Expr is_inside = (x >= 0) & (y >= 0) & (x <= float_dim(b, image, 2) - 1) & (y <= float_dim(b, image, 1) - 1);
  return {sample_bilinear(b, image, x, y).where(is_inside.column(), 0)};
}

Values transform_landmarks(Lowering& node) {
  Builder& b = node.b;
  const Value landmarks = node.input(0);
  const Expr x = component(b, landmarks, 0).column();
  const Expr y = component(b, landmarks, 1).column();
  const Value rest = b.slice(landmarks, -1, 2, Builder::kEnd);
  return {b.concat({transformed(b, node.input(1), 0, x, y), transformed(b, node.input(1), 1, x, y), rest}, -1)};
}

// The matrix takes a crop's pixels to the box around some landmarks, turned so that two of them lie at a given angle.
Values landmarks_to_transform_matrix(Lowering& node) {
  Builder& b = node.b;
  const flexbuffers::Map options = second_version_options(node);
  const Value landmarks = b.reshape(node.input(0), Dims{-1, 3});
  const auto landmark = [&](const char* key) {
    return b.gather(landmarks, lower::index_scalar(b, options[key].AsInt32()));
  };
  const Value line = b.subtract(landmark("right_rotation_idx"), landmark("left_rotation_idx"));
  const Expr angle = -component(b, line, 1).apply(BinaryFn::kAtan2, component(b, line, 0)) +
                     options["target_rotation_radians"].AsFloat();
  const Expr cosine = angle.apply(UnaryFn::kCos);
  const Expr sine = angle.apply(UnaryFn::kSin);

  const flexbuffers::TypedVector listed = options["subset_idxs"].AsTypedVector();
  Dims indices(listed.size());
  for (size_t index = 0; index < indices.size(); ++index) indices[index] = listed[index].AsInt32();
  const Value subset = b.gather(landmarks, b.ints(indices));
  const Expr x = component(b, subset, 0);
  const Expr y = component(b, subset, 1);
  // Along one axis of the turned box: the size of a pixel of the crop, and where the crop starts.
  const auto fit = [&](Expr turned, const char* scale, const char* size) {
    const Expr low(b, b.reduce(ReduceFn::kMin, turned, Value::kAbsent, false));
    const Expr high(b, b.reduce(ReduceFn::kMax, turned, Value::kAbsent, false));
    const Expr extent = (high - low) * options[scale].AsFloat();
    return std::pair(extent / options[size].AsFloat(), (low + high - extent) / 2);
  };
  const auto [width, left] = fit(x * cosine - y * sine, "scale_x", "output_width");
  const auto [height, top] = fit(x * sine + y * cosine, "scale_y", "output_height");
  const Value zero = b.scalar(0);
  const Value one = b.scalar(1);
  // clang-format off
  const Values entries = {cosine * width, sine * height,   zero, cosine * left + sine * top,
                          -sine * width,  cosine * height, zero, cosine * top - sine * left,
                          zero,           zero,            one,  zero,
                          zero,           zero,            zero, one};
  // clang-format on
  return {b.reshape(lower::pack(b, entries, 0), Dims{1, 4, 4})};
}

}  // namespace thimble::tflite
