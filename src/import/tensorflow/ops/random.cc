// Random numbers. For the same seeds they are TensorFlow's own, shuffles and distributions.h aside.
#include "import/common/random.h"

#include "import/tensorflow/ops/distributions.h"
#include "import/tensorflow/ops/mappings.h"
#include "import/tensorflow/ops/operands.h"
#include "ops/search.h"

namespace thimble::tf {
namespace {

using enum Distribution;

constexpr int64_t kPhilox = 1;
constexpr int64_t kAutomatic = 3;

// Where an operator's stream comes from: its attributes, a pair of seeds, or a key, a counter and an algorithm.
enum class Source : uint8_t { kStateful, kSeeds, kKey };

// `input` is the first of those that describe the stream, and `shape` that of the draw.
lower::RandomStream stream(const Lowering& node, Source source, Value shape, size_t input = 1) {
  Builder& b = node.b;
  if (source == Source::kStateful)
    return lower::stateful_stream(b, node.integer("seed", 0), node.integer("seed2", 0), shape);
  if (source == Source::kSeeds) return lower::stream_from_seeds(b, node.input(input));
  const int algorithm = constant_int(node, input + 2, "the algorithm");
  if (algorithm != kPhilox && algorithm != kAutomatic) node.refuse("an algorithm other than Philox");
  return {node.input(input), b.slice(node.input(input + 1), 0, 0, 2)};
}

template <Source kSource, Distribution kDistribution, DType kDefaultType = DType::kFloat32>
Values draw(Lowering& node) {
  const Value shape = node.input(0);
  return {lower::random(node.b, stream(node, kSource, shape), kDistribution, shape, node.type("dtype", kDefaultType))};
}

template <Source kSource>
Values integers(Lowering& node) {
  const Value shape = node.input(0);
  const size_t last = node.input_count() - 1;
  return {lower::random_integers(node.b, stream(node, kSource, shape), shape, node.input(last - 1), node.input(last))};
}

template <Source kSource>
Values multinomial(Lowering& node) {
  Builder& b = node.b;
  // TensorFlow sets aside a whole number of blocks for each row.
  const Value reserved = b.concat({b.dim(node.input(0), 0), ((operand(node, 1) + 3) / 4 * 4).flat()}, 0);
  return {lower::random_classes(b, stream(node, kSource, reserved, 2), node.input(0), node.input(1),
                                node.type("output_dtype", DType::kInt64))};
}

// A stateful operator's shape is that of the samples for each parameter, and a stateless one's is the result's.
template <Source kSource, Value (*kDraw)(Builder&, const lower::RandomStream&, Value)>
Values parameterized(Lowering& node) {
  Builder& b = node.b;
  const Expr parameter = operand(node, node.input_count() - 1);
  Value shape = lower::index_vector(b, node.input(0));
  if (kSource == Source::kStateful) shape = b.concat({shape, b.shape(parameter)}, 0);
  const Value drawn = kDraw(b, stream(node, kSource, shape), b.broadcast(parameter.to(DType::kFloat64), shape));
  return {b.cast(drawn, node.type("dtype", node.op() == "RandomPoissonV2" ? DType::kInt64 : parameter.type()))};
}

// Sorts the rows by random keys.
template <Source kSource>
Values shuffle(Lowering& node) {
  Builder& b = node.b;
  if (b.has_rank(node.input(0)) && b.rank(node.input(0)) == 0) return {node.input(0)};
  const Value count = b.dim(node.input(0), 0);
  const Value keys = lower::random(b, stream(node, kSource, count), kUniform, count, DType::kInt64);
  const Values sorted =
      b.emit_many(Op::kTopK, encode_attrs(TopKAttrs{}), {keys, count}, {DType::kInt64, DType::kInt32});
  return {b.gather(node.input(0), sorted[1])};
}

Values algorithm(Lowering& node) { return {lower::index_scalar(node.b, kPhilox)}; }

Values key_and_counter(Lowering& node) {
  const lower::RandomStream made = lower::stream_from_seeds(node.b, node.input(0));
  return {made.key, made.counter, algorithm(node)[0]};
}

constexpr Mapping kMappings[] = {
    {"Multinomial", multinomial<Source::kStateful>},
    {"RandomGamma", parameterized<Source::kStateful, random_gamma>},
    {"RandomPoisson", parameterized<Source::kStateful, random_poisson>},
    {"RandomPoissonV2", parameterized<Source::kStateful, random_poisson>},
    {"RandomShuffle", shuffle<Source::kStateful>},
    {"RandomStandardNormal", draw<Source::kStateful, kNormal>},
    {"RandomUniform", draw<Source::kStateful, kUniform>},
    {"RandomUniformInt", integers<Source::kStateful>},
    {"TruncatedNormal", draw<Source::kStateful, kTruncatedNormal>},

    {"StatelessMultinomial", multinomial<Source::kSeeds>},
    {"StatelessRandomGammaV2", parameterized<Source::kSeeds, random_gamma>},
    {"StatelessRandomNormal", draw<Source::kSeeds, kNormal>},
    {"StatelessRandomPoisson", parameterized<Source::kSeeds, random_poisson>},
    {"StatelessRandomUniform", draw<Source::kSeeds, kUniform>},
    {"StatelessRandomUniformFullInt", draw<Source::kSeeds, kUniform, DType::kUInt64>},
    {"StatelessRandomUniformInt", integers<Source::kSeeds>},
    {"StatelessTruncatedNormal", draw<Source::kSeeds, kTruncatedNormal>},

    {"StatelessRandomGammaV3", parameterized<Source::kKey, random_gamma>},
    {"StatelessRandomGetAlg", algorithm},
    {"StatelessRandomGetKeyCounter", key_and_counter, "key counter"},
    {"StatelessRandomGetKeyCounterAlg", key_and_counter, "key counter alg"},
    {"StatelessRandomNormalV2", draw<Source::kKey, kNormal>},
    {"StatelessRandomUniformFullIntV2", draw<Source::kKey, kUniform, DType::kUInt64>},
    {"StatelessRandomUniformIntV2", integers<Source::kKey>},
    {"StatelessRandomUniformV2", draw<Source::kKey, kUniform>},
    {"StatelessTruncatedNormalV2", draw<Source::kKey, kTruncatedNormal>},
};

}  // namespace

Mappings random_mappings() { return kMappings; }

}  // namespace thimble::tf
