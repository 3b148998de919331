// Hash buckets, fingerprints and crossed features.
#include "import/common/text.h"
#include "import/tensorflow/mappings.h"
#include "import/tensorflow/ops/operands.h"
#include "import/tensorflow/tensor_proto.h"

namespace thimble::tf {
namespace {

using lower::Rows;

Expr bits(Builder& b, uint64_t value) { return {b, b.constant(DType::kUInt64, {}, Constant::own(std::vector{value}))}; }

Expr hash(Builder& b, HashFn function, Value strings, Value key = Value::kAbsent) {
  return lower::map_elements(b, Op::kHashText, encode_attrs(HashTextAttrs{function}), {strings, key}, DType::kUInt64);
}

// With no buckets, any number that is not negative.
Value to_bucket(Builder& b, Expr hashes, Expr buckets) {
  const Expr limit = buckets.to(DType::kUInt64).unless(buckets <= 0, bits(b, INT64_MAX));
  return (hashes % limit).to(DType::kInt64);
}

Expr buckets_of(const Lowering& node) {
  return Expr(node.b, node.b.ints({node.integer("num_buckets")}, DType::kInt64)).reshape({});
}

template <HashFn kFunction>
Values hash_bucket(Lowering& node) {
  constexpr int64_t kMurmurSeed = 0xDECAFCAFFE;
  const Value key = node.b.ints(node.integers("key", {kMurmurSeed, 0}), DType::kInt64);
  return {to_bucket(node.b, hash(node.b, kFunction, node.input(0), key), buckets_of(node))};
}

// A string of the bytes of each slice along axis 0.
Expr slices_as_strings(Builder& b, Expr x) {
  const Expr width =
      Expr(b, lower::product_of(b, lower::dims_of(b, x, 1))).reshape({}) * static_cast<double>(element_size(x.type()));
  const Expr bytes(b, b.emit(Op::kBitcast, {}, {x.type() == DType::kBool ? x.to(DType::kUInt8) : x}, DType::kUInt8));
  return lower::encode_text(bytes.flat(), Rows::regular(b, x.size(0), width), false);
}

// Several strings are hashed one by one, and then their hashes are.
Values fingerprint(Lowering& node) {
  Builder& b = node.b;
  const auto method = lower::known_texts(b, node.input(1));
  if (method != std::vector<std::string>{"farmhash64"}) node.refuse("a method other than farmhash64");
  const bool is_text = b.type(node.input(0)) == DType::kString;
  const Expr data = is_text ? hash(b, HashFn::kFingerprint, node.input(0)) : operand(node, 0);
  Expr hashes = hash(b, HashFn::kFingerprint, slices_as_strings(b, data));
  if (is_text && b.rank(data) == 1) hashes = data;
  return {b.emit(Op::kBitcast, {}, {hashes}, DType::kUInt8)};
}

// FingerprintCat64.
Expr chain(Builder& b, Expr first, Expr second) {
  const Expr factor = bits(b, 0xC6A4A7935BD1E995);
  const auto fold = [](Expr x) { return x.apply(BinaryFn::kXor, x.apply(BinaryFn::kShiftRight, x.with(47))); };
  const Expr mixed = (fold(second * factor) * factor).apply(BinaryFn::kXor, first.apply(BinaryFn::kXor, factor));
  return fold(fold(mixed * factor) * factor);
}

// Every way to take one value from each column, row by row, with the last column varying fastest.
class Cross {
 public:
  // The sparse columns, and then the dense ones.
  Cross(const Lowering& node, size_t trailing_inputs) : b_(node.b) {
    const auto sparse_count = static_cast<size_t>(int_attribute(node, "N"));
    expect(node.input_count() > trailing_inputs && sparse_count <= (node.input_count() - trailing_inputs) / 3,
           "it has too few inputs");
    for (size_t index = 0; index < sparse_count; ++index) add_sparse(node, index, sparse_count);
    for (size_t index = 3 * sparse_count; index < node.input_count() - trailing_inputs; ++index) add_dense(node, index);
  }

  // `order` has a letter for each column: R if it is ragged, S if sparse and D if dense.
  Cross(const Lowering& node, const std::string& order) : b_(node.b) {
    expect(!order.empty(), "it has no columns");
    const auto ragged_count = static_cast<size_t>(std::count(order.begin(), order.end(), 'R'));
    const auto sparse_count = static_cast<size_t>(std::count(order.begin(), order.end(), 'S'));
    size_t ragged = 0;
    size_t sparse = 2 * ragged_count;
    size_t dense = sparse + 3 * sparse_count;
    for (const char kind : order) {
      if (kind == 'R') {
        add_ragged(node, ragged++, ragged_count);
      } else {
        kind == 'S' ? add_sparse(node, sparse++, sparse_count) : add_dense(node, dense++);
      }
    }
  }

  // Their rows, and their values.
  using Crosses = std::pair<Rows, Value>;

  // `convert` is given each column's values and whether it is sparse, and `combine` those that are taken.
  Crosses lower(FunctionRef<Value(Expr, bool)> convert, FunctionRef<Value(const Values&)> combine) const {
    Expr counts = columns_[0].rows.lengths();
    for (size_t index = 1; index < columns_.size(); ++index) counts = counts * columns_[index].rows.lengths();
    const Rows crosses = Rows::from_lengths(b_, counts);
    Values taken(columns_.size());
    Expr rest = crosses.places();
    for (size_t index = columns_.size(); index-- > 0;) {
      const auto& [values, rows, is_sparse] = columns_[index];
      const Expr choices = crosses.spread(rows.lengths());
      taken[index] = b_.gather(convert(values, is_sparse), crosses.spread(rows.splits) + rest % choices);
      rest = rest / choices;
    }
    return {crosses, combine(taken)};
  }

  Crosses as_text(Value separator) const {
    const auto to_text = [&](Expr values, bool /*is_sparse*/) {
      return values.type() == DType::kString ? values
                                             : lower::map_elements(b_, Op::kFormatNumber, {}, {values}, DType::kString);
    };
    return lower(to_text, [&](const Values& parts) { return lower::join_each(b_, parts, separator); });
  }

  // `start` may be absent.
  Crosses as_hashes(FunctionRef<Value(Expr, bool)> convert, Value start, Expr buckets) const {
    return lower(convert, [&](const Values& parts) {
      Value all = start;
      for (const Value part : parts) all = all == Value::kAbsent ? part : chain(b_, {b_, all}, {b_, part});
      return to_bucket(b_, {b_, all}, buckets);
    });
  }

 private:
  struct Column {
    Expr values;
    Rows rows;
    bool is_sparse = false;
  };

  // The parts of a column are inputs that lie `stride` apart.
  void add_sparse(const Lowering& node, size_t first, size_t stride) {
    const Rows rows = Rows::from_ids(b_, operand(node, first).at(0, 1), operand(node, first + 2 * stride).at(0));
    columns_.push_back({operand(node, first + stride), rows, true});
  }
  void add_ragged(const Lowering& node, size_t first, size_t stride) {
    columns_.push_back({operand(node, first), Rows::from_splits(b_, node.input(first + stride))});
  }
  void add_dense(const Lowering& node, size_t input) {
    const Expr dense = operand(node, input);
    columns_.push_back({dense.flat(), Rows::regular(b_, dense.size(0), dense.size(1))});
  }

  Builder& b_;
  std::vector<Column> columns_;
};

Values as_sparse(const Cross::Crosses& crosses) {
  return {crosses.first.sparse_indices(), crosses.second, crosses.first.sparse_shape()};
}

Cross::Crosses as_attributes_say(const Lowering& node, const Cross& crossing) {
  Builder& b = node.b;
  if (!node.flag("hashed_output")) return crossing.as_text(lower::text_constant(b, "_X_"));
  const auto to_hash = [&](Expr values, bool /*is_sparse*/) {
    return values.type() == DType::kString ? hash(b, HashFn::kFingerprint, values) : values.to(DType::kUInt64);
  };
  return crossing.as_hashes(to_hash, bits(b, node.integer("hash_key")), buckets_of(node));
}

Values cross(Lowering& node) { return as_sparse(as_attributes_say(node, Cross(node, 0))); }

Values cross_ragged(Lowering& node) {
  const auto [rows, values] = as_attributes_say(node, Cross(node, node.text("input_order")));
  return {values, rows.splits.to(node.type("out_row_splits_type"))};
}

Values cross_as_text(Lowering& node) { return as_sparse(Cross(node, 1).as_text(node.input(node.input_count() - 1))); }

Values cross_hashed(Lowering& node) {
  Builder& b = node.b;
  const Cross crossing(node, 3);
  const size_t last = node.input_count() - 1;
  const bool is_strong = constant_int(node, last - 1, "strong_hash") != 0;
  const auto to_hash = [&](Expr values, bool is_sparse) {
    if (values.type() != DType::kString) {
      if (!is_sparse && is_strong) node.refuse("a strong hash of dense integers");
      if (!is_sparse) return values.to(DType::kUInt64);
      // TensorFlow hashes only four of the eight bytes.
      values = slices_as_strings(b, values.to(DType::kInt32));
    }
    return hash(b, is_strong ? HashFn::kSipHash : HashFn::kFingerprint, values, node.input(last));
  };
  return as_sparse(crossing.as_hashes(to_hash, Value::kAbsent, operand(node, last - 2)));
}

constexpr const char* kSparseOutputs = "output_indices output_values output_shape";

constexpr Mapping kMappings[] = {
    {"Fingerprint", fingerprint},
    {"RaggedCross", cross_ragged, "output_values output_row_splits"},
    {"SparseCross", cross, kSparseOutputs},
    {"SparseCrossHashed", cross_hashed, kSparseOutputs},
    {"SparseCrossV2", cross_as_text, kSparseOutputs},
    {"StringToHashBucket", hash_bucket<HashFn::kMurmur>},
    {"StringToHashBucketFast", hash_bucket<HashFn::kFingerprint>},
    {"StringToHashBucketStrong", hash_bucket<HashFn::kSipHash>},
};

}  // namespace

Mappings hashing_mappings() { return kMappings; }

}  // namespace thimble::tf
