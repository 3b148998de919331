// Parsing tf.train.Example and SequenceExample.
#include "import/common/checks.h"
#include "import/common/rows.h"
#include "import/common/slicing.h"
#include "import/common/text.h"
#include "import/tensorflow/mappings.h"
#include "import/tensorflow/ops/operands.h"
#include "import/tensorflow/tensor_proto.h"
#include "ops/example.h"

namespace thimble::tf {
namespace {

using lower::Rows;

using Keys = std::vector<std::string>;

// Where the versions of the operators differ: how they give their keys, and what they call their attributes.
struct Schema {
  Keys sparse;
  Keys dense;
  Keys ragged = {};
  std::string prefix = {};
  Values defaults = {};
  Keys optional = {};  // the dense feature lists that may be missing
};

Keys keys_in(const Lowering& node, size_t first, size_t count = 1) {
  Keys keys;
  for (const Value input : node.inputs(first, count)) {
    const std::optional<Keys> known = lower::known_texts(node.b, input);
    if (!known) node.refuse("keys that are not constants");
    keys.insert(keys.end(), known->begin(), known->end());
  }
  return keys;
}

// The outputs for the plain features, or for the feature lists, of a batch or of one example.
class Parser {
 public:
  Parser(const Lowering& node, Schema schema) : node_(node), b_(node.b), schema_(std::move(schema)) {
    is_list_ = schema_.prefix == "feature_list_";
    is_single_ = node.op().starts_with("ParseSingle") || (b_.has_rank(node.input(0)) && b_.rank(node.input(0)) == 0);
    examples_ = is_single_ ? operand(node, 0).reshape({1}) : node.input(0);
  }

  void append_to(Values& outputs) const {
    const bool is_sequence = !schema_.prefix.empty();
    const auto types = [&](const std::string& name, const Keys& keys) {
      const std::vector<DType> all = node_.types(name);
      expect(all.size() == keys.size(), "\"{}\" does not fit the keys", name);
      return all;
    };
    const std::vector<DType> sparse_types = types(schema_.prefix + "sparse_types", schema_.sparse);
    append_groups(outputs, schema_.sparse.size(),
                  [&](size_t at) { return sparse(read(schema_.sparse[at], sparse_types[at])); });

    const std::vector<DType> dense_types = types(is_list_      ? "feature_list_dense_types"
                                                 : is_sequence ? "Tcontext_dense"
                                                               : "Tdense",
                                                 schema_.dense);
    const std::vector<std::optional<Dims>> shapes = node_.shapes(schema_.prefix + "dense_shapes");
    append_groups(outputs, schema_.dense.size(), [&](size_t at) {
      const std::string& key = schema_.dense[at];
      const Dims dims = (at < shapes.size() ? shapes[at] : std::nullopt).value_or(Dims());
      const bool is_required = is_list_ && std::count(schema_.optional.begin(), schema_.optional.end(), key) == 0;
      const Feature feature = read(key, dense_types[at], is_required);
      return is_list_ ? dense_list(feature, key, dims) : Values{dense(feature, key, dims, schema_.defaults.at(at))};
    });

    const std::vector<DType> value_types = types(schema_.prefix + "ragged_value_types", schema_.ragged);
    const std::vector<DType> split_types = types(schema_.prefix + "ragged_split_types", schema_.ragged);
    append_groups(outputs, schema_.ragged.size(), [&](size_t at) {
      const Feature feature = read(schema_.ragged[at], value_types[at]);
      if (!is_list_) return Values{feature.values, feature.by_example().splits.to(split_types[at])};
      return Values{feature.values, feature.steps.splits.to(split_types[at]),
                    feature.by_step.splits.to(split_types[at])};
    });
  }

 private:
  struct Feature {
    Rows by_example() const { return Rows::from_splits(steps.b, steps.b.gather(by_step.splits, steps.splits)); }

    Expr values;
    Rows by_step;
    Rows steps;
  };

  // Each feature has several outputs, and the node has the first of every feature, then the second, and so on.
  static void append_groups(Values& outputs, size_t count, FunctionRef<Values(size_t)> lower_one) {
    std::vector<Values> all;
    while (all.size() < count) all.push_back(lower_one(all.size()));
    for (size_t kind = 0; count != 0 && kind < all[0].size(); ++kind) {
      for (const Values& one : all) outputs.push_back(one[kind]);
    }
  }

  Feature read(const std::string& key, DType type, bool is_required = false) const {
    const AttrWords attrs = encode_attrs(ReadFeatureAttrs{is_list_ ? 1 : 0, is_required ? 1 : 0});
    const Values made = b_.emit_many(Op::kReadFeature, attrs, {examples_, lower::text_constant(b_, key)},
                                     {type, DType::kInt32, DType::kInt32});
    for (const Value vector : made) b_.assume_dims(vector, {kUnknownDim});
    return {{b_, made[0]}, Rows::from_splits(b_, made[1]), Rows::from_splits(b_, made[2])};
  }

  Value unbatched(Value x) const { return is_single_ ? b_.squeeze(x, {0}) : x; }

  Values sparse(const Feature& feature) const {
    const Rows outer = is_list_ ? feature.steps : feature.by_example();
    Value indices = outer.sparse_indices();
    Value shape = outer.sparse_shape();
    if (is_list_) {
      indices = b_.concat({feature.by_step.spread(indices), lower::int64_columns(b_, {feature.by_step.places()})}, 1);
      shape = lower::int64_vector(b_, {shape, feature.by_step.longest()});
    }
    const int64_t first = is_single_ ? 1 : 0;
    return {b_.slice(indices, 1, first, Builder::kEnd), feature.values, b_.slice(shape, 0, first, Builder::kEnd)};
  }

  // The values as slices of this shape, one for each element of the rows, with the rows filled to one length.
  Value filled(const Rows& rows, Value values, const Dims& dims, Value filler) const {
    const Value slices = b_.reshape(values, lower::int64_vector(b_, {rows.splits.at(-1), b_.ints(dims)}));
    const Value background = b_.broadcast(filler, lower::int64_vector(b_, {rows.sparse_shape(), b_.ints(dims)}));
    return unbatched(b_.emit(Op::kScatterNd, ScatterAttrs{}, {background, rows.sparse_indices(), slices}));
  }

  static double size_of(const Dims& dims) {
    expect(Shape(dims).is_valid(), "a feature cannot have the shape {}", Shape(dims));
    return static_cast<double>(Shape(dims).elements());
  }

  void require_size(Value fits, const std::string& key) const {
    lower::require(b_, fits, "feature \"" + key + "\" has the wrong number of values");
  }

  Value dense(const Feature& feature, const std::string& key, const Dims& dims, Value given_default) const {
    if (!dims.empty() && dims[0] < 0) {
      const Dims inner(dims.begin() + 1, dims.end());
      const Expr lengths = feature.by_example().lengths();
      require_size((lengths % size_of(inner)).equals(0), key);
      return filled(Rows::from_lengths(b_, lengths / size_of(inner)), feature.values, inner,
                    b_.reshape(given_default, Dims{}));
    }
    require_size(feature.by_step.lengths().equals(size_of(dims)), key);
    const Expr is_there = feature.steps.lengths() > 0;
    const Expr fallback = Expr(b_, given_default).flat();
    lower::require(b_, is_there | (fallback.size(0) > 0), "feature \"" + key + "\" is missing, and has no default");
    // The slices that are there come first, and then the default.
    const Value slices =
        b_.reshape(b_.concat({feature.values, fallback}, 0), lower::int64_vector(b_, {b_.ints({-1}), b_.ints(dims)}));
    return unbatched(b_.gather(slices, feature.steps.starts().unless(!is_there, -1)));
  }

  Values dense_list(const Feature& feature, const std::string& key, const Dims& dims) const {
    require_size(feature.by_step.lengths().equals(size_of(dims)), key);
    return {filled(feature.steps, feature.values, dims, lower::zero(b_, feature.values.type())),
            unbatched(feature.steps.lengths().to(DType::kInt64))};
  }

  const Lowering& node_;
  Builder& b_;
  Schema schema_;
  bool is_list_ = false;
  bool is_single_ = false;
  Value examples_ = Value::kAbsent;
};

Values parse(const Lowering& node, std::initializer_list<Schema> schemas) {
  Values outputs;
  for (const Schema& schema : schemas) Parser(node, schema).append_to(outputs);
  return outputs;
}

// The schema with its defaults, which start at this input.
Schema with_defaults(const Lowering& node, Schema schema, size_t first) {
  schema.defaults = node.inputs(first, schema.dense.size());
  return schema;
}

// The keys in the next inputs, which an attribute gives the number of.
Keys take_keys(const Lowering& node, size_t& next, const char* count_attribute) {
  const auto count = static_cast<size_t>(node.integer(count_attribute, 0));
  return keys_in(node, std::exchange(next, next + count), count);
}

Values parse_example(Lowering& node) {
  size_t next = 2;
  const Schema schema = {take_keys(node, next, "Nsparse"), take_keys(node, next, "Ndense")};
  return parse(node, {with_defaults(node, schema, next)});
}

Values parse_example_v2(Lowering& node) {
  return parse(node, {with_defaults(node, {keys_in(node, 2), keys_in(node, 3), keys_in(node, 4)}, 5)});
}

Schema schema_in_attributes(const Lowering& node, const std::string& prefix) {
  return {node.texts(prefix + "sparse_keys"),
          node.texts(prefix + "dense_keys"),
          {},
          prefix,
          {},
          node.texts("feature_list_dense_missing_assumed_empty")};
}

Values parse_single_example(Lowering& node) {
  return parse(node, {with_defaults(node, schema_in_attributes(node, ""), 1)});
}

Values parse_sequence(Lowering& node) {
  return parse(node, {with_defaults(node, schema_in_attributes(node, "context_"), 2),
                      schema_in_attributes(node, "feature_list_")});
}

Values parse_sequence_v2(Lowering& node) {
  const Schema context = {keys_in(node, 2), keys_in(node, 3), keys_in(node, 4), "context_"};
  Schema lists = {keys_in(node, 5), keys_in(node, 6), keys_in(node, 7), "feature_list_"};
  const Dims is_optional =
      lists.dense.empty() ? Dims() : lower::constant_ints(node.b, node.input(8), "which lists may be missing");
  for (size_t at = 0; at < std::min(is_optional.size(), lists.dense.size()); ++at) {
    if (is_optional[at] != 0) lists.optional.push_back(lists.dense[at]);
  }
  return parse(node, {with_defaults(node, context, 9), lists});
}

Values parse_single_sequence(Lowering& node) {
  size_t next = 2;
  const Schema context = {
      take_keys(node, next, "Ncontext_sparse"), take_keys(node, next, "Ncontext_dense"), {}, "context_"};
  const Schema lists = {take_keys(node, next, "Nfeature_list_sparse"),
                        take_keys(node, next, "Nfeature_list_dense"),
                        {},
                        "feature_list_",
                        {},
                        keys_in(node, 1)};
  return parse(node, {with_defaults(node, context, next), lists});
}

// Each version of the operators has some of these, in this order.
constexpr const char* kExampleOutputs =
    "sparse_indices*sparse_types sparse_values*sparse_types sparse_shapes*sparse_types dense_values*Tdense "
    "ragged_values*ragged_value_types ragged_row_splits";
constexpr const char* kSequenceOutputs =
    "context_sparse_indices*context_sparse_types context_sparse_values*context_sparse_types "
    "context_sparse_shapes*context_sparse_types context_dense_values*Tcontext_dense "
    "context_ragged_values*context_ragged_value_types context_ragged_row_splits*context_ragged_value_types "
    "feature_list_sparse_indices*feature_list_sparse_types feature_list_sparse_values*feature_list_sparse_types "
    "feature_list_sparse_shapes*feature_list_sparse_types feature_list_dense_values*feature_list_dense_types "
    "feature_list_dense_lengths*feature_list_dense_types feature_list_ragged_values*feature_list_ragged_value_types "
    "feature_list_ragged_outer_splits*feature_list_ragged_value_types feature_list_ragged_inner_splits";

constexpr Mapping kMappings[] = {
    {"ParseExample", parse_example, kExampleOutputs},
    {"ParseExampleV2", parse_example_v2, kExampleOutputs},
    {"ParseSequenceExample", parse_sequence, kSequenceOutputs},
    {"ParseSequenceExampleV2", parse_sequence_v2, kSequenceOutputs},
    {"ParseSingleExample", parse_single_example, kExampleOutputs},
    {"ParseSingleSequenceExample", parse_single_sequence, kSequenceOutputs},
};

}  // namespace

Mappings example_mappings() { return kMappings; }

}  // namespace thimble::tf
