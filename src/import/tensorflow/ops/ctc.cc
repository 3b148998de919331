// Connectionist temporal classification: from scores [steps, batch, classes] to sparse rows of labels.
#include "ops/ctc.h"

#include "import/common/arranging.h"
#include "import/common/rows.h"
#include "import/tensorflow/ops/mappings.h"
#include "import/tensorflow/ops/operands.h"
#include "ops/indexing.h"
#include "ops/search.h"

namespace thimble::tf {
namespace {

// The indices, values and shape of a sparse tensor that has each row's kept labels at its start.
std::array<Value, 3> sparse_rows(Builder& b, Expr labels, Expr is_kept) {
  const Expr found(b, b.emit(Op::kNonZero, {}, {is_kept}, DType::kInt64));
  const auto pick = [&](Value x) { return b.emit(Op::kGatherNd, GatherNdAttrs{}, {x, found}); };
  const Expr ones = is_kept.to(DType::kInt64);
  const Value columns = b.emit(Op::kScan, ScanAttrs{.exclusive = 1}, {ones, lower::index_scalar(b, 1)});
  const Expr longest = ones.reduce(ReduceFn::kSum, {1}).reduce_all(ReduceFn::kMax).max(0);
  return {lower::pack(b, {found.at(0, 1), pick(columns)}, 1), pick(labels),
          lower::pack(b, {labels.size(0).to(DType::kInt64), longest}, 0)};
}

Values greedy(Lowering& node) {
  Builder& b = node.b;
  const Expr scores(b, b.transpose(node.input(0), {1, 0, 2}));
  const Expr labels(b, b.emit(Op::kArgReduce, ArgReduceAttrs{}, {scores, lower::index_scalar(b, 2)}, DType::kInt64));
  const Expr is_past_end = lower::places(b, scores, 1) >= operand(node, 1).unsqueeze({1});
  const Expr blank = labels.with(int_attribute(node, "blank_index", -1)) % scores.size(2);
  Expr is_dropped = is_past_end | labels.equals(blank);
  if (node.flag("merge_repeated")) {
    is_dropped = is_dropped | labels.equals(lower::pad_axis(b, labels, 1, b.ints({1}), b.ints({-1}), blank));
  }
  const auto [indices, values, shape] = sparse_rows(b, labels, !is_dropped);
  return {indices, values, shape,
          -scores.reduce(ReduceFn::kMax, {2}).unless(is_past_end, 0).reduce(ReduceFn::kSum, {1}, true)};
}

Values beam_search(Lowering& node) {
  Builder& b = node.b;
  const CtcBeamSearchAttrs attrs = {int_attribute(node, "beam_width"), int_attribute(node, "top_paths"),
                                    node.flag("merge_repeated", true) ? 1 : 0};
  expect(attrs.paths > 0 && attrs.paths <= UINT16_MAX, "top_paths must be from 1 to {}, not {}", UINT16_MAX,
         attrs.paths);
  const Values found =
      b.emit_many(Op::kCtcBeamSearch, encode_attrs(attrs), node.inputs(), {DType::kInt64, b.encoding(node.input(0))});
  const auto paths = static_cast<size_t>(attrs.paths);
  Values outputs(3 * paths + 1, found[1]);
  for (size_t path = 0; path < paths; ++path) {
    const Expr labels = Expr(b, found[0]).at(static_cast<int32_t>(path));
    const std::array parts = sparse_rows(b, labels, labels >= 0);
    for (size_t part = 0; part < parts.size(); ++part) outputs[part * paths + path] = parts[part];
  }
  return outputs;
}

constexpr Mapping kMappings[] = {
    {"CTCBeamSearchDecoder", beam_search,
     "decoded_indices*top_paths decoded_values*top_paths decoded_shape*top_paths log_probability"},
    {"CTCGreedyDecoder", greedy, "decoded_indices decoded_values decoded_shape log_probability"},
};

}  // namespace

Mappings ctc_mappings() { return kMappings; }

}  // namespace thimble::tf
