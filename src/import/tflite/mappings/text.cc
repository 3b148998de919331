#include "import/tflite/mappings/text.h"

#include "import/common/expression.h"
#include "import/common/shapes.h"
#include "ops/text.h"

namespace thimble::tflite {
namespace {

using lower::Expr;

constexpr int32_t kMaxGramSize = 64;
constexpr size_t kMaxPatterns = 4096;
constexpr int8_t kSparseProjection = 1;

// The grams that start at one word, as distances from it, with each after those that it is the start of.
class GramPatterns {
 public:
  explicit GramPatterns(const Lowering& node)
      : size_(node[options::SkipGram::kSize]),
        max_skip_(node[options::SkipGram::kMaxSkip]),
        includes_shorter_(node[options::SkipGram::kIncludesShorter]) {
    if (size_ < 1 || size_ > kMaxGramSize) throw Refusal{"grams of " + std::to_string(size_) + " words"};
    if (max_skip_ < 0) throw Refusal{"a negative skip"};
    add({0});
  }

  Dims distances;  // `size` for each pattern, with -1 after its last
  Dims lengths;
  Dims reaches;

 private:
  void add(const Dims& gram) {
    for (int64_t skip = 0; std::ssize(gram) < size_ && skip <= max_skip_; ++skip) {
      Dims longer = gram;
      longer.push_back(gram.back() + skip + 1);
      add(longer);
    }
    if (std::ssize(gram) < size_ && !includes_shorter_) return;
    if (lengths.size() == kMaxPatterns) throw Refusal{"over " + std::to_string(kMaxPatterns) + " grams for each word"};
    lengths.push_back(std::ssize(gram));
    reaches.push_back(gram.back());
    distances.insert(distances.end(), gram.begin(), gram.end());
    distances.resize(lengths.size() * size_, -1);
  }

  int32_t size_;
  int32_t max_skip_;
  bool includes_shorter_;
};

Value text(Builder& b, const char* content) {
  return b.constant(DType::kString, {}, Constant::own(std::vector<std::string>{content}));
}

// The elements of x where the mask, to whose shape it broadcasts, holds.
Value where(Builder& b, Value mask, Value x) {
  const Value places = b.emit(Op::kNonZero, {}, {b.reshape(mask, Dims{-1})}, DType::kInt32);
  return b.gather(b.reshape(b.broadcast(x, b.shape(mask)), Dims{-1}), b.reshape(places, Dims{-1}));
}

Value bytes_of(Builder& b, Value x) { return b.emit(Op::kBitcast, {}, {x}, DType::kUInt8); }

// [seeds, rows]: the fingerprint of each seed's bytes followed by each row's, as a signed number.
Value fingerprints(Builder& b, Value seeds, Value rows) {
  const Value grid = b.concat({b.dim(seeds, 0), b.dim(rows, 0), b.ints({1})}, 0);
  const Value seed_bytes = b.reshape(bytes_of(b, seeds), Dims{-1, 1, sizeof(float)});
  const Value row_bytes = b.reshape(bytes_of(b, rows), b.concat({b.dim(rows, 0), b.ints({-1})}, 0));
  const Value keys = b.concat({b.broadcast(seed_bytes, grid), b.broadcast(row_bytes, grid)}, 2);
  const Expr count(b, lower::product_of(b, grid));
  const Value splits = b.multiply(lower::count_up(b, count + 1), b.dim(keys, 2));
  const Value strings = b.emit(Op::kEncodeText, TextUnitAttrs{}, {b.reshape(keys, Dims{-1}), splits}, DType::kString);
  const Value hashes = b.emit(Op::kHashText, HashTextAttrs{}, {strings}, DType::kUInt64);
  return b.reshape(b.cast(reinterpret(b, hashes, DType::kInt64), DType::kFloat64), b.slice(grid, 0, 0, 2));
}

}  // namespace

Values skip_gram(Lowering& node) {
  Builder& b = node.b;
  const GramPatterns patterns(node);
  const int32_t size = node[options::SkipGram::kSize];
  const Value sentence = b.slice(b.reshape(node.input(0), Dims{-1}), 0, 0, 1);
  const Value words = b.emit_many(Op::kSplitText, encode_attrs(SplitTextAttrs{}), {sentence, text(b, "")},
                                  {DType::kString, DType::kInt32})[0];
  const Expr count(b, b.dim(words, 0));
  const Expr starts = Expr(b, lower::count_up(b, count)).column();
  // [words, patterns]. A text with too few words for a whole gram has none at all.
  const Expr fits = (starts + b.ints(patterns.reaches) < count) & (count >= size);
  const Expr distances(b, b.reshape(b.ints(patterns.distances), Dims{-1, size}));
  const Value chosen = b.gather(words, where(b, fits.column() & (distances >= 0), starts.column() + distances));
  const Value lengths = b.concat({b.ints({0}), where(b, fits, b.ints(patterns.lengths))}, 0);
  const Value splits = b.emit(Op::kScan, ScanAttrs{}, {lengths, b.ints({0})});
  return {b.emit(Op::kJoinText, {}, {chosen, splits, text(b, " ")})};
}

// Each seed gives one bit: the sign of a weighted sum of hashes.
Values lsh_projection(Lowering& node) {
  Builder& b = node.b;
  const Value seeds = node.input(0);
  if (b.type(node.input(1)) == DType::kString) throw Refusal{"strings"};
  Value scores = fingerprints(b, b.reshape(seeds, Dims{-1}), node.plain_input(1));
  if (node.has_input(2)) scores = b.multiply(scores, b.cast(node.input(2), DType::kFloat64));
  const Value bits = b.cast(Expr(b, b.reduce(ReduceFn::kSum, scores, b.ints({1}), false)) > 0, DType::kInt32);
  if (node[options::LshProjection::kKind] != kSparseProjection) return {bits};

  // Each row of seeds gives one number, with the row's index above its bits.
  const Expr width(b, b.dim(seeds, 1));
  const Expr shifted =
      Expr(b, b.reshape(bits, b.shape(seeds))).apply(BinaryFn::kShiftLeft, width - 1 - lower::count_up(b, width));
  const Expr rows = Expr(b, lower::count_up(b, b.dim(seeds, 0))).apply(BinaryFn::kShiftLeft, width);
  return {rows + b.reduce(ReduceFn::kSum, shifted, b.ints({1}), false)};
}

}  // namespace thimble::tflite
