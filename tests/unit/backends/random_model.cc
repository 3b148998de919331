#include "backends/random_model.h"

#include "ops/attention.h"
#include "ops/conv.h"
#include "ops/matmul.h"
#include "ops/movement.h"
#include "ops/normalize.h"
#include "ops/pool.h"
#include "ops/resize.h"

namespace thimble::test {

Dims RandomModel::any_dims() {
  Dims dims(between(0, 4));
  for (int64_t& dim : dims) dim = between(1, 5);
  if (!dims.empty()) dims[between(0, static_cast<int>(dims.size()) - 1)] = pick({channels(), between(1, 400)});
  return dims;
}

Encoding RandomModel::activation(DType type) {
  if (type == DType::kFloat32) return type;
  const auto lowest = static_cast<int>(min_value(type));
  // Scales that are powers of two make ties common.
  return {type, one_in(3) ? 1.0F / pick({32.0F, 64.0F}) : uniform(0.01F, 0.04F),
          lowest + pick({0, 128, 255, between(90, 170), between(90, 170)})};
}

Data RandomModel::data(const Encoding& encoding, const Dims& dims, float float_range) {
  std::vector<double> values(Shape(dims).elements());
  for (double& value : values) {
    if (is_8bit(encoding.type)) {
      value = static_cast<double>(min_value(encoding.type) + between(0, 255));
    } else {
      value = uniform(-float_range, float_range);
    }
  }
  return {encoding, dims, values};
}

Clamp RandomModel::clamp() { return pick<Clamp>({{}, {}, {0, INFINITY}, {-0.5F, 0.75F}}); }

Value RandomModel::input(const Dims& dims, DType type) {
  inputs_.push_back(data(activation(type), dims, 2));
  return builder_.input(inputs_.back().encoding, dims);
}

int RandomModel::window_axis(int64_t size, Padding padding, WindowAxis& axis) {
  const int taps = pick({1, 2, 3, 3, 3, 5, 5, 7});
  axis = {pick({1, 1, 1, 2, 2, 3}), pick({1, 1, 1, 1, 2, 3})};
  if (padding == Padding::kExplicit) {
    axis.pad_before = pick({0, 0, 1, 2, 4});
    axis.pad_after =
        std::max(pick({0, 0, 1, 3}), (taps - 1) * axis.dilation + 1 - static_cast<int>(size) - axis.pad_before);
  }
  return taps;
}

Value RandomModel::product(Op op, const AttrWords& attrs, Value x, const Dims& filter) {
  const float range = 1.5F / std::sqrt(static_cast<float>(Shape(filter).product(1, static_cast<int>(filter.size()))));
  Encoding weights = type_ == DType::kFloat32 && one_in(5) ? DType::kInt8 : type_;
  if (is_8bit(weights.type)) {
    weights.scales.resize(weights.type == DType::kInt8 && !one_in(4) ? filter[0] : 1);
    for (float& scale : weights.scales) scale = one_in(4) ? 1.0F / 512 : uniform(0.5F, 1) * range / 128;
    weights.zero_points.assign(weights.scales.size(), weights.type == DType::kInt8
                                                          ? pick({0, 0, 0, -3})
                                                          : pick({0, 128, 255, between(100, 160)}));
  }
  Value bias = Value::kAbsent;
  if (!one_in(4)) {
    bias = (type_ == DType::kFloat32 ? data(type_, {filter[0]}) : data(DType::kInt32, {filter[0]}, 9000))
               .as_constant(builder_);
  }
  return builder_.emit(op, attrs, {x, data(weights, filter, range).as_constant(builder_), bias}, activation(type_));
}

Value RandomModel::conv(Value x, int outputs, int groups, bool is_pointwise) {
  ConvAttrs attrs = {.groups = groups, .clamp = clamp()};
  Dims filter = {outputs, 1, 1, dims(x)[3] / groups};
  if (!is_pointwise) {
    attrs.window.padding = pick({Padding::kExplicit, Padding::kSame, Padding::kSame, Padding::kSameLower});
    filter[1] = window_axis(dims(x)[1], attrs.window.padding, attrs.window.y);
    filter[2] = window_axis(dims(x)[2], attrs.window.padding, attrs.window.x);
  }
  return product(Op::kConv, encode_attrs(attrs), x, filter);
}

Value RandomModel::plain_3x3(Value x, int outputs) {
  const ConvAttrs attrs = {
      .window = {Padding::kExplicit, {1, 1, between(0, 2), between(0, 2)}, {1, 1, between(0, 7), between(0, 2)}},
      .clamp = clamp()};
  return product(Op::kConv, encode_attrs(attrs), x, {outputs, 3, 3, dims(x)[3]});
}

Value RandomModel::depthwise(Value x) {
  const auto count = static_cast<int>(dims(x)[3]);
  return conv(x, count, count);
}

Value RandomModel::transpose_conv(Value x) {
  ConvAttrs attrs = {.window = {pick({Padding::kExplicit, Padding::kSame})}, .clamp = clamp()};
  const auto axis = [&](WindowAxis& window) {
    const int taps = between(1, 5);
    window = {between(1, 3), pick({1, 1, 2}), between(0, (taps - 1) / 2), between(0, (taps - 1) / 2)};
    return taps;
  };
  const Dims filter = {pick({1, 2, between(1, 20)}), axis(attrs.window.y), axis(attrs.window.x), dims(x)[3]};
  return product(Op::kTransposeConv, encode_attrs(attrs), x, filter);
}

Value RandomModel::fully_connected(Value x) {
  return product(Op::kFullyConnected, encode_attrs(FullyConnectedAttrs{clamp()}), x,
                 {pick({channels(), between(1, 200)}), dims(x).back()});
}

Value RandomModel::epilogue(Value x) {
  const Dims shape = dims(x);
  if (one_in(2)) {
    Dims narrow = shape;
    narrow.back() = one_in(3) ? between(1, static_cast<int>(shape.back())) : shape.back();
    Value residual = input(narrow);
    if (narrow != shape) {
      Dims amounts(2 * shape.size());
      amounts.back() = shape.back() - narrow.back();
      residual = builder_.emit(Op::kPad, {}, {residual, builder_.reshape(builder_.ints(amounts), Dims{-1, 2})});
    }
    x = builder_.emit(Op::kBinary, BinaryAttrs{BinaryFn::kAdd, clamp()},
                      one_in(2) ? Values{x, residual} : Values{residual, x}, activation(type_));
  }
  if (one_in(5))
    return builder_.emit(Op::kUnary, UnaryAttrs{pick({UnaryFn::kSwish, UnaryFn::kGelu})}, {x}, activation(type_));
  if (one_in(5)) {
    const Value gate = builder_.emit(Op::kUnary, UnaryAttrs{UnaryFn::kSigmoid}, {x}, activation(type_));
    return builder_.emit(Op::kBinary, BinaryAttrs{pick({BinaryFn::kMultiply, BinaryFn::kSubtract})},
                         one_in(2) ? Values{x, gate} : Values{gate, x}, activation(type_));
  }
  if (type_ != DType::kFloat32 || one_in(2)) return x;
  if (one_in(2))
    return builder_.unary(pick({UnaryFn::kHardSwish, UnaryFn::kLeakyRelu, UnaryFn::kClamp}), x, 0.1F, 0.9F);
  return builder_.binary(pick({BinaryFn::kPrelu, BinaryFn::kPrelu, BinaryFn::kMultiply, BinaryFn::kSubtract}), x,
                         data(type_, {pick<int64_t>({1, shape.back()})}).as_constant(builder_));
}

Value RandomModel::pool(Value x) {
  PoolAttrs attrs = {.function = pick({PoolFn::kMax, PoolFn::kAverage}), .clamp = {-2, pick({0.5F, INFINITY})}};
  if (one_in(5)) {
    attrs.height = static_cast<int>(dims(x)[1]);
    attrs.width = static_cast<int>(dims(x)[2]);
  } else {
    attrs.window.padding = pick({Padding::kExplicit, Padding::kSame});
    attrs.height = window_axis(dims(x)[1], attrs.window.padding, attrs.window.y);
    attrs.width = window_axis(dims(x)[2], attrs.window.padding, attrs.window.x);
    attrs.round_up = between(0, 1);
    attrs.count_padding = between(0, 1);
  }
  return builder_.emit(Op::kPool, attrs, {x},
                       attrs.function == PoolFn::kMax ? builder_.encoding(x) : activation(type_));
}

Value RandomModel::reduce(Value x) {
  const int rank = builder_.rank(x);
  Dims axes;
  const int offset = one_in(2) ? 0 : -rank;
  for (int axis = between(0, rank); axis < rank && (axes.empty() || one_in(2)); ++axis) axes.push_back(axis + offset);
  const ReduceAttrs attrs = {pick({ReduceFn::kMean, ReduceFn::kMean, ReduceFn::kSum, ReduceFn::kMax, ReduceFn::kMin}),
                             between(0, 1)};
  return builder_.emit(
      Op::kReduce, attrs, {x, axes.empty() ? Value::kAbsent : builder_.ints(axes)},
      attrs.function == ReduceFn::kMax || attrs.function == ReduceFn::kMin ? builder_.encoding(x) : activation(type_));
}

Value RandomModel::resize(Value x) {
  const ResizeAttrs attrs = {pick({ResizeMode::kNearest, ResizeMode::kBilinear, ResizeMode::kBilinear}),
                             pick({ResizeGrid::kAsymmetric, ResizeGrid::kHalfPixel, ResizeGrid::kAlignCorners})};
  const auto size = [&](int axis) { return between(1, 2 * static_cast<int>(dims(x)[axis]) + 1); };
  const Dims sizes = {size(1), size(2)};
  return builder_.emit(Op::kResize, attrs, {x, builder_.ints(sizes)},
                       attrs.mode == ResizeMode::kNearest ? builder_.encoding(x) : activation(type_));
}

Value RandomModel::unary(Value x) {
  using enum UnaryFn;
  const UnaryFn function = pick({kClamp, kAbs,     kNegate,    kSquare,      kSqrt,      kRsqrt, kReciprocal, kExp,
                                 kTanh,  kSigmoid, kLeakyRelu, kHardSigmoid, kHardSwish, kSwish, kGeluTanh,   kGelu,
                                 kLog,   kLog1p,   kSoftplus,  kElu,         kFloor,     kCeil,  kSin});
  return builder_.emit(Op::kUnary, UnaryAttrs{function, 0.2F, 0.5F}, {x}, activation(type_));
}

Value RandomModel::binary(Value x) {
  Dims other = dims(x);
  for (int64_t& dim : other) dim = one_in(3) ? 1 : (dim == 1 ? between(1, 3) : dim);
  other.erase(other.begin(), other.begin() + (one_in(3) ? between(0, static_cast<int>(other.size())) : 0));
  const auto function = static_cast<BinaryFn>(
      between(0, static_cast<int>(type_ == DType::kFloat32 ? BinaryFn::kPrelu : BinaryFn::kMultiply)));
  const Value y = input(other);
  const BinaryAttrs attrs = {function, clamp()};
  const Values operands = one_in(2) ? Values{x, y} : Values{y, x};
  return builder_.emit(Op::kBinary, attrs, operands, activation(type_));
}

Value RandomModel::softmax(Value x) {
  const SoftmaxAttrs attrs = {one_in(2) ? -1 : between(0, builder_.rank(x) - 1), pick({1.0F, 0.5F, 30.0F}),
                              one_in(4) ? 1 : 0};
  const Encoding output =
      type_ == DType::kFloat32 ? Encoding(type_) : Encoding(type_, 1.0F / 256, static_cast<int>(min_value(type_)));
  return builder_.emit(Op::kSoftmax, attrs, {x}, output);
}

Value RandomModel::cast(Value x) {
  Encoding output = activation(pick({DType::kFloat32, DType::kInt8, DType::kUInt8}));
  if (const Encoding& from = builder_.encoding(x); from.type == DType::kUInt8 && one_in(3)) {
    output = {DType::kInt8, from.scales[0], from.zero_points[0] - 128};
  }
  return builder_.emit(Op::kCast, {}, {x}, output);
}

Dims RandomModel::matrices(const Dims& batch, int64_t rows, int64_t columns) {
  Dims dims(batch.begin() + (one_in(4) ? between(0, static_cast<int>(batch.size())) : 0), batch.end());
  for (int64_t& dim : dims) dim = one_in(4) ? 1 : dim;
  dims.insert(dims.end(), {rows, columns});
  return dims;
}

Value RandomModel::matmul() {
  const Dims batch = {between(1, 2), between(1, 3)};
  const MatMulAttrs attrs = {between(0, 1), between(0, 1)};
  const int depth = one_in(8) ? pick({0, 1100}) : channels();
  const int rows = depth > 1000 ? between(1, 5) : between(1, pick({3, 20, 110}));
  const int columns = channels();
  const Value a =
      input(attrs.transpose_a != 0 ? matrices(batch, depth, rows) : matrices(batch, rows, depth), DType::kFloat32);
  const Value b = input(attrs.transpose_b != 0 ? matrices(batch, columns, depth) : matrices(batch, depth, columns),
                        DType::kFloat32);
  return builder_.emit(Op::kMatMul, attrs, {a, b});
}

Value RandomModel::attention() {
  const Dims batch = {between(1, 2), between(1, 3)};
  const AttentionAttrs attrs = {0.4F, one_in(3) ? 1 : 0, between(0, 1), static_cast<uint32_t>(between(0, 31))};
  const int queries = between(1, pick({3, 30, 110}));
  const int keys = one_in(20) ? 0 : channels();
  const int depth = between(1, 20);
  const auto operand = [&](AttentionOperand which, int rows, int columns, DType type = DType::kFloat32) {
    Dims shape = matrices(batch, rows, columns);
    if (shape.size() > 2 && ((attrs.heads_after_rows >> which) & 1) != 0) std::swap(shape.end()[-3], shape.end()[-2]);
    return input(shape, type);
  };
  Values operands = {operand(kQueries, queries, depth), operand(kKeys, keys, depth),
                     operand(kValues, keys, between(1, 35))};
  if (!one_in(3)) {
    const int rows = pick({1, queries});
    operands.push_back(operand(kAttentionMask, rows, pick({1, keys, keys})));
    if (one_in(2)) operands.back() = builder_.compare(CompareFn::kLess, operands.back(), builder_.scalar(0));
  }
  return builder_.emit(Op::kAttention, attrs, operands);
}

Value RandomModel::normalize() {
  Dims shape = image();
  const NormalizeAttrs attrs = {0.01F, pick({0, 0, 1, 3, static_cast<int>(shape[3])}), one_in(4) ? 0 : 1, clamp()};
  if (attrs.groups == 3) shape[3] *= 3;
  Values operands = {input(shape, DType::kFloat32)};
  while (operands.size() < 3) operands.push_back(one_in(3) ? Value::kAbsent : input({shape[3]}, DType::kFloat32));
  return builder_.emit(Op::kNormalize, attrs, operands);
}

Module RandomModel::finish(Value output) {
  builder_.graph().outputs = {output};
  return module_;
}

}  // namespace thimble::test
