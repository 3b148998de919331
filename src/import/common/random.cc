#include "import/common/random.h"

#include "import/common/expression.h"
#include "import/common/shapes.h"
#include "ops/control.h"
#include "ops/search.h"

namespace thimble::lower {
namespace {

// TensorFlow's key for scrambling seeds.
constexpr int64_t kScramblingKey = 0x02461E293EC8F720;
// The blocks of the stream that TensorFlow sets aside for each element.
constexpr int64_t kBlocksPerElement = 256;

}  // namespace

RandomStream stream_from_seeds(Builder& b, Value seeds) {
  const RandomStream scrambler = {b.ints({kScramblingKey}, DType::kInt64), b.cast(seeds, DType::kInt64)};
  const Value mixed = random(b, scrambler, Distribution::kUniform, b.ints({2}), DType::kUInt64);
  return {b.slice(mixed, 0, 0, 1), b.multiply(mixed, b.ints({0, 1}))};
}

RandomStream stateful_stream(Builder& b, int64_t seed, int64_t second_seed, Value shape) {
  if (seed == 0 && second_seed == 0) {
    seed = kScramblingKey;
    second_seed = std::ssize(b.module().variables);
  }
  const VariableAttrs variable = {b.variable(b.ints({0, second_seed}, DType::kInt64))};
  const Expr counter(b, b.emit(Op::kReadVariable, variable, {}, DType::kInt64));
  b.assume_dims(counter, {2});
  const Expr used = Expr(b, b.ints({kBlocksPerElement, 0}, DType::kInt64)) * product_of(b, index_vector(b, shape));
  b.emit_many(Op::kWriteVariable, encode_attrs(variable), {counter + used}, {});
  return {b.ints({seed}, DType::kInt64), counter};
}

Value random(Builder& b, const RandomStream& stream, Distribution distribution, Value shape, DType type) {
  return b.emit(Op::kRandom, RandomAttrs{distribution}, {shape, stream.key, stream.counter}, type);
}

Value random_integers(Builder& b, const RandomStream& stream, Value shape, Value low, Value high) {
  const DType word = element_size(b.type(low)) == 8 ? DType::kUInt64 : DType::kUInt32;
  const Expr bits(b, random(b, stream, Distribution::kUniform, shape, word));
  return b.add(low, bits % b.subtract(b.cast(high, word), low));
}

Value random_classes(Builder& b, const RandomStream& stream, Value logits, Value samples, DType type) {
  const Value weights = b.emit(Op::kSoftmax, SoftmaxAttrs{}, {logits}, DType::kFloat64);
  const Value bounds = b.emit(Op::kScan, ScanAttrs{}, {weights, index_scalar(b, -1)});
  const Value shape = b.concat({b.dim(logits, 0), index_vector(b, samples)}, 0);
  const Expr draws(b, random(b, stream, Distribution::kUniform, shape, DType::kFloat64));
  const Value total = b.slice(bounds, -1, -1, Builder::kEnd);
  return b.emit(Op::kSearchSorted, SearchSortedAttrs{.right = 1}, {bounds, draws * total}, type);
}

}  // namespace thimble::lower
