// torchvision's operators.
#include "import/common/images.h"
#include "import/common/shapes.h"
#include "import/torch/aten/operands.h"
#include "import/torch/aten/ops/mappings.h"

namespace thimble::torch {
namespace {

Value suppress(Call& c) {
  Builder& b = c.b;
  const Value boxes = lower::with_rank(b, c.value("dets"), 2);
  const lower::Suppression inputs = {boxes, c.value("scores"), c.expr(boxes).size(0), c.value("iou_threshold")};
  return b.cast(lower::suppress_boxes(b, inputs, false).indices, kIndex);
}

constexpr Mapping kMappings[] = {
    {"torchvision::nms", "dets scores iou_threshold", suppress},
};

}  // namespace

Mappings vision_mappings() { return kMappings; }

}  // namespace thimble::torch
