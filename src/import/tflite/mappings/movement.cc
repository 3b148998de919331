#include "import/tflite/mappings/movement.h"

#include "import/common/arranging.h"
#include "import/common/computed_axis.h"
#include "import/common/matrices.h"
#include "import/common/shapes.h"
#include "import/common/slicing.h"
#include "ops/movement.h"

namespace thimble::tflite {
namespace {

Values inputs_like_output(const Lowering& node) {
  Values values;
  for (size_t index = 0; index < node.op.inputs.size(); ++index) values.push_back(node.input_like_output(index));
  return values;
}

// The file gives the result's scales, which may be on another axis or be fewer.
Value without_channel_scales(const Lowering& node) {
  const Value x = node.input(0);
  return node.b.encoding(x).scales.size() > 1 ? node.plain_input(0) : x;
}

}  // namespace

Values identity(Lowering& node) { return {node.input(0)}; }

Values shape(Lowering& node) { return {node.b.shape(node.input(0), node.output().type)}; }

Values rank(Lowering& node) { return {lower::rank_of(node.b, node.input(0))}; }

Values broadcast_args(Lowering& node) { return {lower::broadcast_args(node.b, node.input(0), node.input(1))}; }

Values reshape(Lowering& node) {
  Builder& b = node.b;
  const Value x = without_channel_scales(node);
  // The options have the shape unless input 1 is a vector; older files have both, or a dummy for either.
  const Value given = node.optional_input(1);
  if (given != Value::kAbsent && is_integer(b.type(given)) && (!b.has_rank(given) || b.rank(given) == 1)) {
    return {b.reshape(x, given)};
  }
  const std::span<const int32_t> stored = node[options::Reshape::kShape];
  const Dims dims(stored.begin(), stored.end());
  return {b.reshape(x, dims == Dims{0} ? Dims{} : dims)};
}

Values squeeze(Lowering& node) {
  const std::span<const int32_t> axes = node[options::Squeeze::kAxes];
  if (axes.empty()) return {node.b.emit(Op::kSqueeze, {}, {node.input(0)})};
  return {node.b.squeeze(node.input(0), Dims(axes.begin(), axes.end()))};
}

Values expand_dims(Lowering& node) { return {node.b.emit(Op::kUnsqueeze, {}, {node.input(0), node.input(1)})}; }

Values transpose(Lowering& node) {
  Builder& b = node.b;
  if (const std::optional<Dims> order = b.known_ints(node.input(1))) return {b.transpose(node.input(0), *order)};
  return {b.emit(Op::kTranspose, {}, {node.input(0), node.input(1)})};
}

Values broadcast_to(Lowering& node) { return {node.b.broadcast(node.input(0), node.input(1))}; }

Values fill(Lowering& node) { return {node.b.broadcast(node.input(1), node.input(0))}; }

Values zeros_like(Lowering& node) { return {lower::zeros_like(node.b, node.plain_input(0))}; }

Values range(Lowering& node) { return node.emit(Op::kRange, AttrWords{}, node.inputs()); }

Values tile(Lowering& node) { return {lower::tile(node.b, node.input(0), node.list_input(1))}; }

Values concatenation(Lowering& node) {
  Values parts = inputs_like_output(node);
  // LiteRT requantizes uint8 alone.
  for (size_t index = 0; index < parts.size() && node.output().type == DType::kUInt8; ++index) {
    const Value part = node.input(index);
    if (node.b.encoding(part).is_quantized()) parts[index] = node.b.cast(part, node.output());
  }
  return {node.b.concat(parts, node[options::Axis::kAxis])};
}

Values pack(Lowering& node) { return {lower::pack(node.b, inputs_like_output(node), node[options::Pack::kAxis])}; }

Values unpack(Lowering& node) {
  return lower::unpack(node.b, node.input(0), node.output_count(), node[options::Pack::kAxis]);
}

Values split(Lowering& node) {
  if (node.output_count() == 1) return {node.input(1)};
  return lower::split_along(node.b, node.input(1), node.output_count(), node.input(0));
}

Values split_v(Lowering& node) {
  return lower::split_along(node.b, node.input(0), node.output_count(), node.input(2), node.input(1));
}

Values pad(Lowering& node) {
  const Value outside = node.has_input(2) ? node.input_like_output(2) : Value::kAbsent;
  return node.emit(Op::kPad, PadAttrs{}, {node.input_like_output(0), node.input(1), outside});
}

Values mirror_pad(Lowering& node) {
  const PadMode mode = node[options::MirrorPad::kIsSymmetric] ? PadMode::kSymmetric : PadMode::kReflect;
  return {node.b.emit(Op::kPad, PadAttrs{mode}, {node.input(0), node.input(1)})};
}

// Each axis in turn gets a new one after it, which is padded and merged into it.
Values dilate(Lowering& node) {
  Builder& b = node.b;
  Value x = node.input_like_output(0);
  const int axes = b.rank(x);
  const Value one = b.ints({1});
  for (int axis = 0; axis < axes; ++axis) {
    const Value step = b.slice(lower::index_vector(b, node.input(1)), 0, axis, axis + 1);
    const Value gap = b.subtract(step, one);
    const Value amounts = b.concat({b.ints(Dims(2 * axis + 3)), gap, b.ints(Dims(size_t{2} * (axes - axis - 1)))}, 0);
    const Value spaced = b.emit(
        Op::kPad, PadAttrs{}, {b.unsqueeze(x, {axis + 1}), b.reshape(amounts, Dims{-1, 2}), node.input_like_output(2)});
    const Value size = b.multiply(b.dim(x, axis), step);
    const Value merged =
        b.reshape(spaced, b.concat({lower::dims_of(b, x, 0, axis), size, lower::dims_of(b, x, axis + 1)}, 0));
    x = b.emit(Op::kSlice, {}, {merged, b.ints({0}), b.subtract(size, gap), Value::kAbsent, b.ints({axis})});
  }
  return {x};
}

Values depth_to_space(Lowering& node) {
  return {lower::depth_to_space(node.b, node.input(0), node[options::Block::kSize])};
}

Values space_to_depth(Lowering& node) {
  return {lower::space_to_depth(node.b, node.input(0), node[options::Block::kSize])};
}

Values space_to_batch(Lowering& node) {
  return {lower::space_to_batch(node.b, node.input_like_output(0), node.list_input(1), node.input(2))};
}

Values batch_to_space(Lowering& node) {
  return {lower::batch_to_space(node.b, node.input(0), node.list_input(1), node.input(2))};
}

Values slice(Lowering& node) { return {lower::slice_by_size(node.b, node.input(0), node.input(1), node.input(2))}; }

Values strided_slice(Lowering& node) {
  using Options = options::StridedSlice;
  const lower::SliceMasks masks = {node[Options::kBeginMask], node[Options::kEndMask], node[Options::kEllipsisMask],
                                   node[Options::kNewAxisMask], node[Options::kShrinkAxisMask]};
  const Value begin = node.list_input(1);
  const Value end = node[Options::kEndIsOffset] ? node.b.add(begin, node.list_input(2)) : node.list_input(2);
  return {lower::strided_slice(node.b, node.input(0), begin, end, node.list_input(3), masks)};
}

Values dynamic_update_slice(Lowering& node) {
  return {
      lower::dynamic_update_slice(node.b, node.input_like_output(0), node.input_like_output(1), node.list_input(2))};
}

Values reverse(Lowering& node) { return {lower::reverse(node.b, node.input(0), node.list_input(1))}; }

Values reverse_sequence(Lowering& node) {
  return {lower::reverse_sequence(node.b, node.input(0), node.input(1), node[options::ReverseSequence::kSequenceAxis],
                                  node[options::ReverseSequence::kBatchAxis])};
}

Values gather(Lowering& node) {
  GatherAttrs attrs = {node[options::Gather::kAxis], node[options::Gather::kBatchDims]};
  if (attrs.batch_dims < 0) attrs.batch_dims += node.b.rank(node.input(1));
  return {node.b.emit(Op::kGather, attrs, {without_channel_scales(node), node.input(1)})};
}

Values gather_nd(Lowering& node) {
  return {node.b.emit(Op::kGatherNd, GatherNdAttrs{}, {node.input(0), node.input(1)})};
}

Values scatter_nd(Lowering& node) {
  return {lower::scatter_nd(node.b, node.input(0), node.input_like_output(1), node.input(2))};
}

Values sparse_to_dense(Lowering& node) {
  return {lower::sparse_to_dense(node.b, node.input(0), node.input(1), node.plain_input(2), node.plain_input(3))};
}

Values one_hot(Lowering& node) {
  return {lower::one_hot(node.b, node.input(0), node.input(1), node.plain_input(2), node.plain_input(3),
                         node[options::Axis::kAxis])};
}

Values select(Lowering& node) {
  return {lower::select_leading(node.b, node.input(0), node.input_like_output(1), node.input_like_output(2))};
}

Values select_v2(Lowering& node) {
  return {node.b.select(node.input(0), node.input_like_output(1), node.input_like_output(2))};
}

Values matrix_diag(Lowering& node) { return {lower::matrix_diag(node.b, node.plain_input(0))}; }

Values matrix_set_diag(Lowering& node) {
  return {lower::matrix_set_diag(node.b, node.plain_input(0), node.plain_input(1))};
}

}  // namespace thimble::tflite
