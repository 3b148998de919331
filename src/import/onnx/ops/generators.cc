// Operators that make constants, ranges and random numbers.
#include <bit>

#include "import/common/random.h"
#include "import/common/rows.h"
#include "import/common/text.h"
#include "import/onnx/mappings.h"

namespace thimble::onnx {
namespace {

Value float_constant(Builder& b, Dims dims, std::vector<float> values) {
  return b.constant(DType::kFloat32, std::move(dims), Constant::own(std::move(values)));
}

Value constant_value(const Lowering& node) {
  Builder& b = node.b;
  if (node.has("sparse_value")) return node.sparse_tensor("sparse_value");
  if (node.has("value_float")) return b.scalar(node.real("value_float"));
  if (node.has("value_floats"))
    return float_constant(b, {std::ssize(node.reals("value_floats"))}, node.reals("value_floats"));
  if (node.has("value_int")) return b.reshape(b.ints({node.integer("value_int")}, DType::kInt64), Dims{});
  if (node.has("value_ints")) return b.ints(node.integers("value_ints"), DType::kInt64);
  if (node.has("value_string")) return lower::text_constant(b, node.text("value_string"));
  if (node.has("value_strings")) return lower::text_vector(b, node.texts("value_strings"));
  return node.tensor("value");
}

Operands constant(Lowering& node) { return {typed(node.b, constant_value(node))}; }

Operands constant_of_shape(Lowering& node) {
  Builder& b = node.b;
  Operand filled = typed(b, node.has("value") ? b.reshape(node.tensor("value"), Dims{}) : b.scalar(0));
  filled.value = b.broadcast(filled.value, node.input(0));
  return {filled};
}

Operands eye_like(Lowering& node) {
  Builder& b = node.b;
  const Value x = lower::with_rank(b, node.input(0), 2);
  return {typed(b, (lower::places(b, x, 0).column() + node.small("k", 0)).equals(lower::places(b, x, 1)),
                node.dtype("dtype", node.element(0)))};
}

Operands range(Lowering& node) { return {node.b.emit(Op::kRange, {}, {node.input(0), node.input(1), node.input(2)})}; }

lower::RandomStream stream_for(const Lowering& node, Value shape) {
  const bool is_seeded = node.has("seed");
  return lower::stateful_stream(node.b, is_seeded ? std::bit_cast<int32_t>(node.real("seed")) : 0, is_seeded ? 1 : 0,
                                shape);
}

Expr draw(const Lowering& node, Distribution distribution, Value shape, DType type) {
  expect(is_float(type), "random numbers must be floats, not {}", type);
  return {node.b, lower::random(node.b, stream_for(node, shape), distribution, shape, computed_as(type))};
}

template <Distribution kDistribution, bool kLikeInput>
Operands random(Lowering& node) {
  Builder& b = node.b;
  const DType type = node.dtype("dtype", kLikeInput ? node.element(0) : DType::kFloat32);
  const Expr drawn =
      draw(node, kDistribution, kLikeInput ? b.shape(node.input(0)) : b.ints(node.integers("shape")), type);
  if (kDistribution == Distribution::kNormal)
    return {typed(b, drawn * node.real("scale", 1) + node.real("mean", 0), type)};
  return {typed(b, drawn * (node.real("high", 1) - node.real("low", 0)) + node.real("low", 0), type)};
}

Operands bernoulli(Lowering& node) {
  const Expr chance = node.input(0);
  return {typed(node.b, draw(node, Distribution::kUniform, node.b.shape(chance), chance.type()) < chance,
                node.dtype("dtype", node.element(0)))};
}

Operands multinomial(Lowering& node) {
  Builder& b = node.b;
  const Value samples = b.ints({node.small("sample_size", 1)});
  const lower::RandomStream stream = stream_for(node, b.concat({b.dim(node.input(0), 0), samples}, 0));
  return {lower::random_classes(b, stream, node.input(0), samples, node.dtype("dtype", DType::kInt32))};
}

constexpr Mapping kMappings[] = {
    {"Bernoulli", bernoulli},
    {"Constant", constant},
    {"ConstantOfShape", constant_of_shape},
    {"EyeLike", eye_like},
    {"Multinomial", multinomial},
    {"RandomNormal", random<Distribution::kNormal, false>},
    {"RandomNormalLike", random<Distribution::kNormal, true>},
    {"RandomUniform", random<Distribution::kUniform, false>},
    {"RandomUniformLike", random<Distribution::kUniform, true>},
    {"Range", range},
};

}  // namespace

Mappings generators_mappings() { return kMappings; }

}  // namespace thimble::onnx
