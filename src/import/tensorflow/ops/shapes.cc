// Operators that read or change shapes, and that make tensors from them.
#include "import/common/rows.h"
#include "import/tensorflow/ops/mappings.h"
#include "import/tensorflow/ops/operands.h"

namespace thimble::tf {
namespace {

Values shapes(Lowering& node) {
  Values outputs;
  for (const Value x : node.inputs()) outputs.push_back(node.b.shape(x, node.type("out_type", DType::kInt32)));
  return outputs;
}

Values size(Lowering& node) {
  return {lower::element_count(node.b, node.input(0), node.type("out_type", DType::kInt32))};
}

Values rank(Lowering& node) { return {lower::rank_of(node.b, node.input(0))}; }
Values reshape(Lowering& node) { return {node.b.reshape(node.input(0), node.input(1))}; }
Values expand_dims(Lowering& node) {
  return {node.b.emit(Op::kUnsqueeze, {}, {node.input(0), operand(node, 1).flat()})};
}

Values squeeze(Lowering& node) {
  const Dims axes = node.integers("squeeze_dims");
  return {axes.empty() ? node.b.emit(Op::kSqueeze, {}, {node.input(0)}) : node.b.squeeze(node.input(0), axes)};
}

Values broadcast_to(Lowering& node) { return {node.b.broadcast(node.input(0), node.input(1))}; }

Values broadcast_args(Lowering& node) {
  return {node.b.cast(lower::broadcast_args(node.b, node.input(0), node.input(1)), node.b.type(node.input(0)))};
}

Values fill(Lowering& node) { return {node.b.broadcast(operand(node, 1).reshape({}), operand(node, 0).flat())}; }

Values empty(Lowering& node) {
  const Value shape = node.input_count() > 0 ? node.input(0) : node.b.ints(node.shape("shape").value_or(Dims{-1}));
  return {node.b.broadcast(lower::zero(node.b, node.type("dtype")), shape)};
}

Values zeros_like(Lowering& node) { return {lower::zeros_like(node.b, node.input(0))}; }
Values ones_like(Lowering& node) {
  return {
      node.b.broadcast(lower::cast(node.b, node.b.scalar(1), operand(node, 0).type()), node.b.shape(node.input(0)))};
}
Values range(Lowering& node) { return {node.b.emit(Op::kRange, {}, node.inputs())}; }

// The last value is exactly `stop`.
Values lin_space(Lowering& node) {
  const Expr start = operand(node, 0);
  const Expr steps = Expr(node.b, lower::count_up(node.b, node.input(2))).to(start.type());
  const Expr last = (operand(node, 2) - 1).max(1).to(start.type());
  return {(start + (operand(node, 1) - start) / last * steps).unless(steps.equals(last), node.input(1))};
}

Values concat_offset(Lowering& node) {
  Builder& b = node.b;
  const Expr first = operand(node, 1);
  const Expr on_axis = lower::places(b, first, 0).equals(operand(node, 0) % first.size(0)).to(first.type());
  Expr offset = first * 0;
  Values outputs;
  for (size_t input = 1; input < node.input_count(); ++input) {
    outputs.push_back(offset);
    offset = offset + on_axis * node.input(input);
  }
  return outputs;
}

Values unravel_index(Lowering& node) {
  Builder& b = node.b;
  const Dims new_axes = iota(1, 1 + b.rank(node.input(0)));
  const ScanAttrs products_after = {ReduceFn::kProduct, 1, 1};
  const Expr strides(b, b.emit(Op::kScan, products_after, {node.input(1), lower::index_scalar(b, 0)}));
  return {operand(node, 0) / strides.unsqueeze(new_axes) % operand(node, 1).unsqueeze(new_axes)};
}

// Where each letter of one format is in the other.
Dims letter_places(const std::string& letters, const std::string& within) {
  expect(
      std::is_permutation(letters.begin(), letters.end(), within.begin(), within.end()) && letters.size() <= kMaxRank,
      "format {} is not a rearrangement of {}", letters.c_str(), within.c_str());
  Dims found;
  for (const char letter : letters) found.push_back(static_cast<int64_t>(within.find(letter)));
  return found;
}

Values data_format_dim_map(Lowering& node) {
  const Dims moved = letter_places(node.text("src_format", "NHWC"), node.text("dst_format", "NCHW"));
  return {node.b.gather(node.b.ints(moved, node.b.type(node.input(0))), node.input(0))};
}

// A vector that is two short has only the spatial axes.
Values data_format_vec_permute(Lowering& node) {
  Builder& b = node.b;
  std::string from = node.text("src_format", "NHWC");
  std::string to = node.text("dst_format", "NCHW");
  const int64_t length = b.static_dim(node.input(0), 0);
  if (length == kUnknownDim) node.refuse("a vector of unknown length");
  if (length == std::ssize(from) - 2) {
    for (std::string* format : {&from, &to})
      std::erase_if(*format, [](char axis) { return axis == 'N' || axis == 'C'; });
  }
  return {b.gather(node.input(0), b.ints(letter_places(to, from)))};
}

constexpr Mapping kMappings[] = {
    {"BroadcastArgs", broadcast_args},
    {"BroadcastTo", broadcast_to},
    {"ConcatOffset", concat_offset},
    {"DataFormatDimMap", data_format_dim_map},
    {"DataFormatVecPermute", data_format_vec_permute},
    {"Empty", empty},
    {"ExpandDims", expand_dims},
    {"Fill", fill},
    {"LinSpace", lin_space},
    {"OnesLike", ones_like},
    {"Range", range},
    {"Rank", rank},
    {"Reshape", reshape},
    {"Shape", shapes},
    {"ShapeN", shapes},
    {"Size", size},
    {"Squeeze", squeeze},
    {"UnravelIndex", unravel_index},
    {"ZerosLike", zeros_like},
    {"_ParallelConcatStart", empty},
};

}  // namespace

Mappings shape_mappings() { return kMappings; }

}  // namespace thimble::tf
