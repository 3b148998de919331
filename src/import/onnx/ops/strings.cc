// Operators on strings, and counts of n-grams.
#include "import/common/lookup.h"
#include "import/common/slicing.h"
#include "import/common/text.h"
#include "import/common/unicode.h"
#include "import/onnx/mappings.h"
#include "ops/regex.h"

namespace thimble::onnx {
namespace {

Operands concat(Lowering& node) {
  return {lower::join_each(node.b, {node.input(0), node.input(1)}, lower::text_constant(node.b, ""))};
}

Operands full_match(Lowering& node) {
  const Value program = lower::compile_regex(node.b, node.text("pattern", ""), true);
  return {lower::map_elements(node.b, Op::kMatchText, encode_attrs(MatchTextAttrs{}), {node.input(0), program},
                              DType::kBool)};
}

Operands split(Lowering& node) {
  Builder& b = node.b;
  const Expr x = node.input(0);
  const int most = node.small("maxsplit", -1);
  if (most == 0) node.refuse("a maxsplit of 0");
  const Values made =
      b.emit_many(Op::kSplitText, encode_attrs(SplitTextAttrs{.max_splits = most}),
                  {x.flat(), lower::text_constant(b, node.text("delimiter", ""))}, {DType::kString, DType::kInt32});
  for (const Value vector : made) b.assume_dims(vector, {kUnknownDim});
  // Splitting at white space never gives an empty piece here, where TensorFlow's may end with one.
  const Value is_kept = Expr(b, made[0]).apply(CompareFn::kNotEqual, lower::text_constant(b, "")) |
                        b.scalar(node.text("delimiter", "").empty() ? 0 : 1, DType::kBool);
  const lower::Rows rows = lower::Rows::from_splits(b, made[1]).keeping(is_kept);
  const Value table = lower::sparse_to_dense(b, rows.sparse_indices(), rows.sparse_shape(),
                                             lower::keep(b, made[0], is_kept), lower::text_constant(b, ""));
  return {b.reshape(table, b.concat({b.shape(x), rows.longest().flat()}, 0)),
          lower::shaped_like(b, rows.lengths().to(DType::kInt64), x)};
}

Operands normalize(Lowering& node) {
  Builder& b = node.b;
  using lower::LetterCase;
  const auto comparable = [&](Value words) {
    return node.flag("is_case_sensitive") ? words : lower::change_unicode_case(b, words, LetterCase::kLower);
  };
  Value words = node.input(0).flat();
  if (const std::vector<std::string> listed = node.texts("stopwords"); !listed.empty()) {
    const Value stops = comparable(lower::text_vector(b, listed));
    words = lower::keep(
        b, words, !Expr(b, lower::is_among(b, b.gather(stops, lower::sorting_order(b, stops)), comparable(words))));
  }
  const auto change = node.choice<std::optional<LetterCase>>(
      "case_change_action", {{"NONE", {}}, {"LOWER", LetterCase::kLower}, {"UPPER", LetterCase::kUpper}});
  if (change) words = lower::change_unicode_case(b, words, *change);
  // If no word is left there is one empty string.
  const Value length = Expr(b, b.dim(words, 0)).max(1);
  words = b.gather(b.concat({words, lower::text_vector(b, {""})}, 0), lower::count_up(b, length));
  return {b.reshape(words, b.concat({lower::dims_of(b, node.input(0), 0, -1), length}, 0))};
}

// Numbers the n-grams of a pool, and their prefixes, in a tree. Each is found from its prefix's number and its last
// token's.
class Ngrams {
 public:
  Ngrams(const Lowering& node, const Dims& tokens) : token_count_(std::ssize(tokens)) {
    const Dims starts = node.integers("ngram_counts");
    const Dims places = node.integers("ngram_indexes");
    size_t next_place = 0;
    for (int64_t length = 1; length <= std::ssize(starts); ++length) {
      const int64_t end = length < std::ssize(starts) ? starts[length] : token_count_;
      expect(starts[length - 1] >= 0 && starts[length - 1] <= end && end <= token_count_,
             "ngram_counts do not fit the pool");
      for (int64_t first = starts[length - 1]; first + length <= end; first += length) {
        int64_t number = 0;
        for (int64_t at = first; at < first + length; ++at)
          number = children_.try_emplace(number * token_count_ + tokens[at], std::ssize(children_) + 1).first->second;
        expect(next_place < places.size() && places[next_place] >= 0 && places[next_place] < kMaxElements,
               "ngram_indexes do not fit the pool");
        outputs_.resize(children_.size() + 1, -1);
        outputs_[number] = places[next_place++];
        longest = length;
      }
    }
    for (const int64_t place : places) output_count = std::max(output_count, std::min(place, kMaxElements) + 1);
  }

  // The empty prefix is 0, and -1 is what is not in the pool.
  Expr extend(Builder& b, Expr prefixes, Expr tokens) const {
    Dims keys;
    Dims numbers;
    for (const auto& [key, number] : children_) {
      keys.push_back(key);
      numbers.push_back(number);
    }
    const Expr sought = (prefixes * token_count_ + tokens).where((prefixes >= 0) & (tokens >= 0), -1);
    return tokens.with(
        lower::look_up(b, {b.ints(keys, DType::kInt64), b.ints(numbers, DType::kInt64)}, sought, sought.with(-1)));
  }

  // Where each is counted, or -1.
  Value outputs(Builder& b, Expr numbers) const { return b.gather(b.ints(outputs_), numbers.max(0)); }

  int64_t longest = 0;
  int64_t output_count = 0;

 private:
  int64_t token_count_;
  std::map<int64_t, int64_t> children_;
  Dims outputs_ = {-1};
};

Operands tf_idf_vectorizer(Lowering& node) {
  constexpr int64_t kMostPasses = 1000;
  Builder& b = node.b;
  const Expr x = node.input(0);
  const Value pool = x.type() == DType::kString ? lower::text_vector(b, node.texts("pool_strings"))
                                                : b.ints(node.integers("pool_int64s"), DType::kInt64);
  const lower::Table vocabulary = lower::make_table(b, pool, b.ints(iota(0, b.static_dim(pool, 0)), DType::kInt64));
  const auto token_numbers = [&](Value words) {
    return Expr(b, lower::look_up(b, vocabulary, b.cast(words, b.type(pool)), b.scalar(-1, DType::kInt64)));
  };
  const Ngrams ngrams(node, lower::constant_ints(b, token_numbers(pool), "the pool"));
  const int64_t longest = std::min(ngrams.longest, node.integer("max_gram_length"));
  const int64_t strides = int64_t{node.small("max_skip_count")} + 1;
  if (strides * longest > kMostPasses) node.refuse("so many lengths and skips");

  const Expr tokens = token_numbers(b.rank(x) == 1 ? x.unsqueeze({0}) : x);
  const Expr first_cells = lower::places(b, tokens, 0).column() * ngrams.output_count;
  Values cells = {b.ints({})};
  for (int64_t stride = 1; stride <= strides; ++stride) {
    Expr prefixes = tokens.with(0);
    for (int64_t length = 1; length <= longest; ++length) {
      const Value later = b.slice(tokens, 1, (length - 1) * stride, Builder::kEnd);
      const Value amounts = (Expr(b, b.dim(tokens, 1)) - b.dim(later, 1)) * b.ints({0, 0, 0, 1});
      prefixes = ngrams.extend(b, prefixes, tokens.with(b.emit(Op::kPad, {}, {later, amounts, tokens.with(-1)})));
      if (length < node.integer("min_gram_length") || (length == 1 && stride > 1)) continue;
      const Expr places(b, ngrams.outputs(b, prefixes));
      cells.push_back((places + first_cells).where(places >= 0, -1).flat());
    }
  }
  const Value ids = b.concat(cells, 0);
  const Value sums = b.emit(Op::kSegmentReduce, SegmentReduceAttrs{},
                            {b.broadcast(b.scalar(1), b.shape(ids)), ids, tokens.size(0) * ngrams.output_count});
  const Expr counts(b, b.reshape(sums, b.concat({lower::dims_of(b, x, 0, -1), b.ints({ngrams.output_count})}, 0)));

  enum Mode : uint8_t { kCounts, kWeights, kBoth };
  const auto mode = node.choice<Mode>("mode", {{"TF", kCounts}, {"IDF", kWeights}, {"TFIDF", kBoth}});
  const std::vector<float> weights = node.reals("weights");
  const Expr terms = mode == kWeights ? counts.min(1) : counts;
  return {mode == kCounts || weights.empty()
              ? terms
              : terms * b.constant(DType::kFloat32, {std::ssize(weights)}, Constant::own(weights))};
}

constexpr Mapping kMappings[] = {
    {"RegexFullMatch", full_match},         {"StringConcat", concat},
    {"StringNormalizer", normalize},        {"StringSplit", split},
    {"TfIdfVectorizer", tf_idf_vectorizer},
};

}  // namespace

Mappings strings_mappings() { return kMappings; }

}  // namespace thimble::onnx
