#include "import/tflite/mappings/lookups.h"

#include "import/common/expression.h"
#include "import/common/lookup.h"
#include "import/common/shapes.h"
#include "import/common/slicing.h"
#include "import/tflite/mappings/layers.h"

namespace thimble::tflite {
namespace {

using lower::Expr;

enum Combiner : uint8_t { kSum, kMean, kRootOfSquares };

// Lines a vector up with the first axis of a tensor of this rank.
Value along_rows(Builder& b, Value vector, int rank) { return b.unsqueeze(vector, iota(1, rank)); }

}  // namespace

// Only the rows that are picked are dequantized.
Values embedding_lookup(Lowering& node) {
  Builder& b = node.b;
  const Value ids = node.input(0);
  const Value table = is_float(node.output().type) ? dynamic_range_input(node, 1) : node.plain_input(1);
  const Encoding encoding = b.encoding(table);
  if (encoding.scales.size() <= 1) return {b.gather(table, ids)};
  if (encoding.axis != 0) throw Refusal{"scales that are not by row"};
  const Value scales = b.constant(DType::kFloat32, {std::ssize(encoding.scales)}, Constant::own(encoding.scales));
  const Value rows = b.cast(b.gather(reinterpret(b, table, encoding.type), ids), DType::kFloat32);
  return {b.multiply(rows, along_rows(b, b.gather(scales, ids), b.rank(table)))};
}

// The ids and weights are a sparse tensor's entries, and those along its last axis are combined.
Values embedding_lookup_sparse(Lowering& node) {
  Builder& b = node.b;
  const Value places = b.slice(node.input(1), 1, 0, -1);
  const Value outer_shape = b.slice(node.list_input(2), 0, 0, -1);
  const Expr weights(b, node.input(3));
  const Value table = node.input(4);
  const int rank = b.rank(table);
  const auto summed = [&](Value updates) {
    return Expr(b, lower::scatter_nd(b, places, updates, b.concat({outer_shape, lower::dims_of(b, updates, 1)}, 0)));
  };
  const Expr sums = summed(b.multiply(b.gather(table, node.input(0)), along_rows(b, weights, rank)));
  const int8_t combiner = node[options::SparseLookup::kCombiner];
  if (combiner != kMean && combiner != kRootOfSquares) return {sums};
  const Expr total = summed(along_rows(b, combiner == kMean ? weights : weights * weights, rank));
  const Expr counts = summed(along_rows(b, weights * 0 + 1, rank));
  return {(sums / (combiner == kMean ? total : total.apply(UnaryFn::kSqrt))).where(counts > 0, 0)};
}

// The keys are in order already.
Values hashtable_lookup(Lowering& node) {
  Builder& b = node.b;
  const lower::Table table = {node.input(1), node.plain_input(2)};
  return {lower::look_up(b, table, node.input(0), lower::zero(b, b.encoding(table.values))),
          lower::is_among(b, table.keys, node.input(0))};
}

}  // namespace thimble::tflite
