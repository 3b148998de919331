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
  Cross(const Lowering& node, size_t trailing_inputs) : b_(node.b) {
    sparse_count_ = static_cast<size_t>(int_attribute(node, "N"));
    expect(node.input_count() > trailing_inputs && sparse_count_ <= (node.input_count() - trailing_inputs) / 3,
           "it has too few inputs");
    const Expr batch = sparse_count_ > 0 ? operand(node, 2 * sparse_count_).at(0) : operand(node, 0).size(0);
    for (size_t index = 0; index < sparse_count_; ++index) {
      columns_.push_back(
          {operand(node, sparse_count_ + index), Rows::from_ids(b_, operand(node, index).at(0, 1), batch)});
    }
    for (size_t index = 3 * sparse_count_; index < node.input_count() - trailing_inputs; ++index) {
      const Expr dense = operand(node, index);
      columns_.push_back({dense.flat(), Rows::regular(b_, dense.size(0), dense.size(1))});
    }
  }

  // `convert` is given each column's values and whether it is sparse, and `combine` those that are taken.
  Values lower(FunctionRef<Value(Expr, bool)> convert, FunctionRef<Value(const Values&)> combine) const {
    Expr counts = columns_[0].rows.lengths();
    for (size_t index = 1; index < columns_.size(); ++index) counts = counts * columns_[index].rows.lengths();
    const Rows crosses = Rows::from_lengths(b_, counts);
    Values taken(columns_.size());
    Expr rest = crosses.places();
    for (size_t index = columns_.size(); index-- > 0;) {
      const auto& [values, rows] = columns_[index];
      const Expr choices = crosses.spread(rows.lengths());
      taken[index] = b_.gather(convert(values, index < sparse_count_), crosses.spread(rows.splits) + rest % choices);
      rest = rest / choices;
    }
    return {crosses.sparse_indices(), combine(taken), crosses.sparse_shape()};
  }

  Values as_text(Value separator) const {
    const auto to_text = [&](Expr values, bool /*is_sparse*/) {
      return values.type() == DType::kString ? values
                                             : lower::map_elements(b_, Op::kFormatNumber, {}, {values}, DType::kString);
    };
    return lower(to_text, [&](const Values& parts) { return lower::join_each(b_, parts, separator); });
  }

  // `start` may be absent.
  Values as_hashes(FunctionRef<Value(Expr, bool)> convert, Value start, Expr buckets) const {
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
  };

  Builder& b_;
  size_t sparse_count_ = 0;
  std::vector<Column> columns_;
};

Values cross(Lowering& node) {
  Builder& b = node.b;
  if (!node.flag("hashed_output")) return Cross(node, 0).as_text(lower::text_constant(b, "_X_"));
  const auto to_hash = [&](Expr values, bool /*is_sparse*/) {
    return values.type() == DType::kString ? hash(b, HashFn::kFingerprint, values) : values.to(DType::kUInt64);
  };
  return Cross(node, 0).as_hashes(to_hash, bits(b, node.integer("hash_key")), buckets_of(node));
}

Values cross_as_text(Lowering& node) { return Cross(node, 1).as_text(node.input(node.input_count() - 1)); }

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
  return crossing.as_hashes(to_hash, Value::kAbsent, operand(node, last - 2));
}

constexpr const char* kSparseOutputs = "output_indices output_values output_shape";

constexpr Mapping kMappings[] = {
    {"Fingerprint", fingerprint},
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
