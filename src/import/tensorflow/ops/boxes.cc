// Non-maximum suppression.
#include "import/common/images.h"
#include "import/common/shapes.h"
#include "import/tensorflow/ops/mappings.h"

namespace thimble::tf {
namespace {

lower::KeptBoxes suppress(const Lowering& node, bool given_overlaps = false) {
  const Value threshold = node.input_count() > 3 ? node.input(3) : node.b.scalar(node.real("iou_threshold", 0.5F));
  const lower::Suppression inputs = {node.input(0), node.input(1),          node.input(2),
                                     threshold,     node.optional_input(4), node.optional_input(5)};
  return lower::suppress_boxes(node.b, inputs, node.flag("pad_to_max_output_size"), given_overlaps);
}

Values indices_only(Lowering& node) { return {suppress(node).indices}; }
Values with_overlaps(Lowering& node) { return {suppress(node, true).indices}; }

Values with_count(Lowering& node) {
  const lower::KeptBoxes kept = suppress(node);
  return {kept.indices, kept.count};
}

Values with_scores(Lowering& node) {
  const lower::KeptBoxes kept = suppress(node);
  return {kept.indices, kept.scores, kept.count};
}

Values combined(Lowering& node) {
  const lower::Suppression inputs = {lower::with_rank(node.b, node.input(0), 4),
                                     lower::with_rank(node.b, node.input(1), 3), node.input(2), node.input(4),
                                     node.input(5)};
  const lower::Detections found = lower::suppress_by_class(node.b, inputs, node.input(3), node.flag("pad_per_class"),
                                                           node.flag("clip_boxes", true));
  return {found.boxes, found.scores, found.classes, found.counts};
}

constexpr Mapping kMappings[] = {
    {"CombinedNonMaxSuppression", combined, "nmsed_boxes nmsed_scores nmsed_classes valid_detections"},
    {"NonMaxSuppression", indices_only},
    {"NonMaxSuppressionV2", indices_only},
    {"NonMaxSuppressionV3", indices_only},
    {"NonMaxSuppressionV4", with_count, "selected_indices valid_outputs"},
    {"NonMaxSuppressionV5", with_scores, "selected_indices selected_scores valid_outputs"},
    {"NonMaxSuppressionWithOverlaps", with_overlaps},
};

}  // namespace

Mappings box_mappings() { return kMappings; }

}  // namespace thimble::tf
