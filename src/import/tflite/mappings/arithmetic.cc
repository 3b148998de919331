#include "import/tflite/mappings/arithmetic.h"

#include "import/common/arithmetic.h"
#include "import/common/complex.h"
#include "import/common/random.h"
#include "import/common/shapes.h"
#include "ops/search.h"

namespace thimble::tflite {
namespace {

constexpr float kL2Epsilon = 1e-6F;

lower::RandomStream stream_of(Lowering& node, Value shape) {
  return lower::stateful_stream(node.b, node[options::Random::kSeed], node[options::Random::kSecondSeed], shape);
}

Values draw(Lowering& node, Distribution distribution) {
  const Value shape = node.input(0);
  return {lower::random(node.b, stream_of(node, shape), distribution, shape, node.output().type)};
}

}  // namespace

Values apply_unary(Lowering& node, const UnaryAttrs& attrs) { return node.emit(Op::kUnary, attrs, {node.input(0)}); }

Values apply_binary(Lowering& node, BinaryFn function, Activation activation) {
  if (node.output().type == DType::kComplex64) return {lower::binary(node.b, function, node.input(0), node.input(1))};
  return node.emit(Op::kBinary, BinaryAttrs{function, clamp_of(activation)}, {node.input(0), node.input(1)});
}

Values apply_extreme(Lowering& node, BinaryFn function) {
  return node.emit(Op::kBinary, BinaryAttrs{function}, {node.input_like_output(0), node.input_like_output(1)});
}

Values relu_0_to_1(Lowering& node) { return apply_unary(node, {UnaryFn::kClamp, 0, 1}); }

Values leaky_relu(Lowering& node) { return apply_unary(node, {UnaryFn::kLeakyRelu, node[options::LeakyRelu::kAlpha]}); }

Values elu(Lowering& node) { return apply_unary(node, {UnaryFn::kElu, 1}); }

Values gelu(Lowering& node) {
  return apply_unary(node, {node[options::Gelu::kApproximate] ? UnaryFn::kGeluTanh : UnaryFn::kGelu});
}

Values add_n(Lowering& node) { return {lower::add_n(node.b, node.inputs())}; }

Values softmax(Lowering& node) {
  return node.emit(Op::kSoftmax, SoftmaxAttrs{.beta = node[options::Softmax::kBeta]}, {node.input(0)});
}

Values log_softmax(Lowering& node) { return node.emit(Op::kSoftmax, SoftmaxAttrs{.logarithm = 1}, {node.input(0)}); }

Values l2_normalization(Lowering& node) { return {lower::l2_normalize(node.b, node.input(0), -1, kL2Epsilon)}; }

Values local_response_normalization(Lowering& node) {
  using Options = options::LocalResponse;
  return {lower::local_response_normalize(node.b, node.input(0), node[Options::kRadius], node[Options::kBias],
                                          node[Options::kAlpha], node[Options::kBeta])};
}

Values cast(Lowering& node) { return {lower::cast(node.b, node.plain_input(0), node.output().type)}; }

Values bitcast(Lowering& node) { return node.emit(Op::kBitcast, AttrWords{}, {node.input(0)}); }

Values quantize(Lowering& node) {
  Value x = node.input(0);
  if (node.b.type(x) == DType::kInt32) x = reinterpret(node.b, x, stated_encoding(node.input_tensor(0)));
  return {node.b.cast(x, stated_encoding(node.output_tensor()))};
}

Values dequantize(Lowering& node) {
  Builder& b = node.b;
  const Value x = node.input(0);
  const Value real = b.cast(x, node.output());
  // To LiteRT, integers with no scale have a scale of 0.
  return {is_integer(b.type(x)) && !b.encoding(x).is_quantized() ? lower::zeros_like(b, real) : real};
}

Values fake_quant(Lowering& node) {
  using Options = options::FakeQuant;
  Builder& b = node.b;
  return {lower::fake_quantize(b, node.input(0), b.scalar(node[Options::kLow]), b.scalar(node[Options::kHigh]),
                               node[Options::kBits], node[Options::kNarrowRange])};
}

Values bucketize(Lowering& node) {
  const std::span<const float> stored = node[options::Bucketize::kBoundaries];
  const Value boundaries = node.b.constant(DType::kFloat32, {std::ssize(stored)},
                                           Constant::own(std::vector<float>(stored.begin(), stored.end())));
  return node.emit(Op::kSearchSorted, SearchSortedAttrs{.right = 1}, {boundaries, node.input(0)});
}

Values real(Lowering& node) { return {lower::real_part(node.b, node.input(0))}; }

Values imag(Lowering& node) { return {lower::imaginary_part(node.b, node.input(0))}; }

Values complex_abs(Lowering& node) { return {lower::magnitude(node.b, node.input(0))}; }

Values rfft_2d(Lowering& node) {
  Builder& b = node.b;
  const Value lengths = node.list_input(1);
  // This is how the converter writes a transform along one axis.
  if (const std::optional<Dims> known = b.known_ints(lengths); known && known->size() == 2 && known->front() == 1) {
    return {lower::fft(b, FftKind::kRealForward, b.slice(node.input(0), -2, 0, 1), 1, b.ints({known->back()}))};
  }
  return {lower::fft(b, FftKind::kRealForward, node.input(0), 2, lengths)};
}

Values random_uniform(Lowering& node) { return draw(node, Distribution::kUniform); }

Values random_standard_normal(Lowering& node) { return draw(node, Distribution::kNormal); }

Values multinomial(Lowering& node) {
  Builder& b = node.b;
  const Value shape = b.concat({b.dim(node.input(0), 0), lower::index_vector(b, node.input(1))}, 0);
  return {lower::random_classes(b, stream_of(node, shape), node.input(0), node.input(1), node.output().type)};
}

}  // namespace thimble::tflite
