// Ragged tensors: values, and the splits of each level of rows, outermost first.
#include "import/common/checks.h"
#include "import/common/lists.h"
#include "import/common/rows.h"
#include "import/tensorflow/mappings.h"
#include "import/tensorflow/ops/operands.h"
#include "ops/indexing.h"

namespace thimble::tf {
namespace {

using lower::Rows;

// Where each value lies in a dense tensor, and the smallest shape that such a tensor can have; both int64.
struct Placement {
  Placement(Builder& b, Expr row_count)
      : indices(lower::int64_columns(b, {lower::count_up(b, row_count)})), shape(lower::int64_vector(b, {row_count})) {}

  void descend(const Rows& rows) {
    indices = indices.with(rows.b.concat({rows.spread(indices), lower::int64_columns(rows.b, {rows.places()})}, 1));
    shape = lower::int64_vector(rows.b, {shape, rows.longest()});
  }

  Expr indices;
  Expr shape;
};

Values range(Lowering& node) {
  Builder& b = node.b;
  const Expr span = (operand(node, 1) - node.input(0)).flat();
  const Expr delta = operand(node, 2);
  lower::require(b, !delta.equals(0), "a step is 0");
  const Expr steps =
      is_float(span.type()) ? (span / delta).apply(UnaryFn::kCeil) : -(-span).apply(BinaryFn::kFloorDivide, delta);
  const Rows rows = Rows::from_lengths(b, steps.max(0).to(DType::kInt32));
  const auto spread = [&](Value given) { return rows.spread(b.broadcast(given, b.shape(steps))); };
  return {rows.splits.to(node.type("Tsplits", DType::kInt64)),
          spread(node.input(0)) + spread(delta) * rows.places().to(span.type())};
}

Values gather(Lowering& node) {
  Builder& b = node.b;
  expect(node.input_count() >= 3, "it has too few inputs");
  const size_t levels = node.input_count() - 2;
  const DType type = b.type(node.input(0));
  const Expr indices = operand(node, levels + 1);
  Values outputs;
  for (int axis = 1; axis < b.rank(indices); ++axis) {
    const Value count = b.reshape(lower::product_of(b, lower::dims_of(b, indices, 0, axis)), Dims{});
    outputs.push_back(Rows::regular(b, count, indices.size(axis)).splits.to(type));
  }
  Value taken = indices.flat();
  for (size_t level = 0; level < levels; ++level) {
    const Rows given = Rows::from_splits(b, node.input(level));
    const Rows rows = Rows::from_lengths(b, b.gather(given.lengths(), taken));
    if (level > 0 || b.rank(indices) > 0) outputs.push_back(rows.splits.to(type));
    taken = rows.spread(b.gather(given.starts(), taken)) + rows.places();
  }
  outputs.push_back(b.gather(node.input(levels), taken));
  return outputs;
}

Values to_sparse(Lowering& node) {
  Builder& b = node.b;
  Placement layout(b, operand(node, 0).size(0) - 1);
  for (size_t level = 0; level + 1 < node.input_count(); ++level)
    layout.descend(Rows::from_splits(b, node.input(level)));
  const Expr values = operand(node, node.input_count() - 1);
  for (int axis = 1; axis < b.rank(values); ++axis) {
    layout.descend(Rows::regular(b, layout.indices.size(0), values.size(axis)));
  }
  const Value outer = b.slice(layout.shape, 0, 0, std::ssize(node.inputs()));
  return {layout.indices, values.flat(), lower::int64_vector(b, {outer, lower::dims_of(b, values, 1)})};
}

Placement partitioned(const Lowering& node) {
  constexpr size_t kFirst = 3;
  const std::vector<std::string> kinds = node.texts("row_partition_types");
  expect(!kinds.empty(), "it has no partitions");
  const bool has_count = kinds[0] == "FIRST_DIM_SIZE";
  Placement layout(node.b,
                   has_count ? operand(node, kFirst).reshape({}).to(DType::kInt32) : operand(node, kFirst).size(0) - 1);
  for (size_t level = has_count ? 1 : 0; level < kinds.size(); ++level) {
    const Value given = node.input(kFirst + level);
    if (kinds[level] != "ROW_SPLITS" && kinds[level] != "VALUE_ROWIDS") node.refuse(kinds[level]);
    layout.descend(kinds[level] == "ROW_SPLITS" ? Rows::from_splits(node.b, given)
                                                : Rows::from_ids(node.b, given, layout.indices.size(0)));
  }
  return layout;
}

Values to_tensor(Lowering& node) {
  Builder& b = node.b;
  const Placement layout = partitioned(node);
  const Expr wanted = operand(node, 0).to(DType::kInt64);
  const Expr shape =
      wanted.unless(wanted < 0, lower::int64_vector(b, {layout.shape, lower::dims_of(b, node.input(1), 1)}));
  const Value limits = b.gather(shape, lower::places(b, layout.shape, 0));
  const Value inside = lower::true_places(b, (layout.indices < limits).reduce(ReduceFn::kMin, {1}));
  return {
      b.emit(Op::kScatterNd, ScatterAttrs{},
             {b.broadcast(node.input(2), shape), b.gather(layout.indices, inside), b.gather(node.input(1), inside)})};
}

// A variant holds one row, as a list's item does. That serves for mapping a function over the rows.
Values to_variant(Lowering& node) {
  Builder& b = node.b;
  const bool is_batched = node.flag("batched_input");
  if (node.input_count() != (is_batched ? 2 : 1)) node.refuse("rows that are ragged themselves");
  const Value which = is_batched ? Value(Rows::from_splits(b, node.input(0)).lengths()) : lower::index_scalar(b, 0);
  const ListAttrs attrs = {is_batched ? ListPart::kRuns : ListPart::kSlices, 1};
  const Value items =
      b.slice(lower::write_list(b, attrs, lower::bare_list(b), node.inputs().back(), which), 0, 1, Builder::kEnd);
  return {is_batched ? items : b.reshape(items, Dims{})};
}

Values from_variant(Lowering& node) {
  Builder& b = node.b;
  const int64_t levels = node.integer("output_ragged_rank");
  const int64_t own_levels = node.integer("input_ragged_rank");
  if (levels > 1 || own_levels > 0) node.refuse("rows that are ragged themselves");
  const Value list = b.concat({lower::bare_list(b), b.reshape(node.input(0), Dims{-1})}, 0);
  const Values read = lower::read_list(b, ListPart::kRuns, node.type("Tvalues"), list, Value::kAbsent, Value::kAbsent);
  if (levels == 0) return {read[0]};
  return {b.cast(Rows::from_lengths(b, read[1]).splits, node.type("Tsplits", DType::kInt64)), read[0]};
}

constexpr Mapping kMappings[] = {
    {"RaggedGather", gather, "output_nested_splits*OUTPUT_RAGGED_RANK output_dense_values"},
    {"RaggedRange", range, "rt_nested_splits rt_dense_values"},
    {"RaggedTensorFromVariant", from_variant, "output_nested_splits*output_ragged_rank output_dense_values"},
    {"RaggedTensorToSparse", to_sparse, "sparse_indices sparse_values sparse_dense_shape"},
    {"RaggedTensorToTensor", to_tensor},
    {"RaggedTensorToVariant", to_variant},
};

}  // namespace

Mappings ragged_mappings() { return kMappings; }

}  // namespace thimble::tf
