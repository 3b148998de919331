// Operators that rearrange whole tensors.
#include "import/common/arranging.h"

#include "import/common/computed_axis.h"
#include "import/common/rows.h"
#include "import/common/slicing.h"
#include "import/tensorflow/ops/dilation.h"
#include "import/tensorflow/ops/mappings.h"
#include "import/tensorflow/ops/operands.h"
#include "import/tensorflow/ops/windows.h"
#include "ops/movement.h"

namespace thimble::tf {
namespace {

Values transpose(Lowering& node) { return {node.b.emit(Op::kTranspose, {}, {node.input(0), node.input(1)})}; }
Values conjugate_transpose(Lowering& node) { return {lower::conjugate(node.b, transpose(node)[0])}; }

Values join(Builder& b, const Values& parts, Value axis) {
  return lower::along_axis(b, parts, axis,
                           [&](const Values& folded, int own) { return Values{b.concat(folded, own)}; });
}

Values concat(Lowering& node) { return join(node.b, node.inputs(1, node.input_count() - 1), node.input(0)); }

Values concat_v2(Lowering& node) {
  const Value axis = node.input(node.input_count() - 1);
  return join(node.b, node.inputs(0, node.input_count() - 1), axis);
}

Values parallel_concat(Lowering& node) { return {node.b.concat(node.inputs(), 0)}; }
Values pack(Lowering& node) { return {lower::pack(node.b, node.inputs(), int_attribute(node, "axis", 0))}; }

Values unpack(Lowering& node) {
  return lower::unpack(node.b, node.input(0), int_attribute(node, "num"), int_attribute(node, "axis", 0));
}

Values split(Lowering& node) {
  return lower::split_along(node.b, node.input(1), int_attribute(node, "num_split"), node.input(0));
}

Values split_v(Lowering& node) {
  return lower::split_along(node.b, node.input(0), int_attribute(node, "num_split"), node.input(2), node.input(1));
}

Values tile(Lowering& node) { return {lower::tile(node.b, node.input(0), node.input(1))}; }
Values pad(Lowering& node) { return {node.b.emit(Op::kPad, PadAttrs{}, node.inputs())}; }
Values mirror_pad(Lowering& node) { return {pad_mirrored(node, node.input(0), node.input(1))}; }

Values reverse(Lowering& node) {
  return {lower::reverse(node.b, node.input(0), lower::true_places(node.b, node.input(1)))};
}
Values reverse_v2(Lowering& node) { return {lower::reverse(node.b, node.input(0), node.input(1))}; }

Values reverse_sequence(Lowering& node) {
  return {lower::reverse_sequence(node.b, node.input(0), node.input(1), int_attribute(node, "seq_dim"),
                                  int_attribute(node, "batch_dim", 0))};
}

Values roll(Lowering& node) { return {lower::roll(node.b, node.input(0), node.input(1), node.input(2))}; }

template <Value (*kLowering)(Builder&, Value, int64_t)>
Values move_blocks(Lowering& node) {
  const DataFormat format(node, 2);
  const Value moved = kLowering(node.b, format.to_channels_last(node.input(0)), int_attribute(node, "block_size"));
  return {format.from_channels_last(moved)};
}

// The forms without "ND" have one block size for two axes, and one input less.
Value block_shape(const Lowering& node) {
  return node.input_count() > 2 ? node.input(1) : node.b.ints(Dims(2, node.integer("block_size")));
}

Values space_to_batch(Lowering& node) {
  return {lower::space_to_batch(node.b, node.input(0), block_shape(node), node.input(node.input_count() - 1))};
}

Values batch_to_space(Lowering& node) {
  const Value block = block_shape(node);
  const Value crops = node.input(node.input_count() - 1);
  const std::optional<Value> dilated = dilated_convolution(node.b, node.input(0), block, crops);
  return {dilated ? *dilated : lower::batch_to_space(node.b, node.input(0), block, crops)};
}

constexpr Mapping kMappings[] = {
    {"BatchToSpace", batch_to_space},
    {"BatchToSpaceND", batch_to_space},
    {"Concat", concat},
    {"ConcatV2", concat_v2},
    {"ConjugateTranspose", conjugate_transpose},
    {"DepthToSpace", move_blocks<lower::depth_to_space>},
    {"MirrorPad", mirror_pad},
    {"Pack", pack},
    {"Pad", pad},
    {"PadV2", pad},
    {"ParallelConcat", parallel_concat},
    {"Reverse", reverse},
    {"ReverseSequence", reverse_sequence},
    {"ReverseV2", reverse_v2},
    {"Roll", roll},
    {"SpaceToBatch", space_to_batch},
    {"SpaceToBatchND", space_to_batch},
    {"SpaceToDepth", move_blocks<lower::space_to_depth>},
    {"Split", split},
    {"SplitV", split_v},
    {"Tile", tile},
    {"Transpose", transpose},
    {"Unpack", unpack},
};

}  // namespace

Mappings arranging_mappings() { return kMappings; }

}  // namespace thimble::tf
