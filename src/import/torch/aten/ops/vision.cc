// torchvision's operators.
#include "import/common/images.h"
#include "import/common/regions.h"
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

// Each of `rois` is an image's index and a box.
lower::Regions regions_of(const Call& c) {
  const Expr rois = c.expr(lower::with_rank(c.b, c.value("rois"), 2));
  return {c.b.slice(rois, 1, 1, 5), rois.at(0, 1).to(kIndex), c.value("spatial_scale", rois.type()),
          c.integer("pooled_height"), c.integer("pooled_width")};
}

Value align_regions(Call& c) {
  return lower::roi_align(c.b, c.self(), regions_of(c), {c.integer("sampling_ratio"), c.flag("aligned")});
}

// The second result serves only a backward pass.
Datum pool_regions(Call& c) {
  const Value pooled = lower::roi_pool(c.b, c.self(), regions_of(c));
  return c.tuple({pooled, broadcast_like(c, c.b.scalar(0, DType::kInt32), pooled)});
}

Value convolve_deformed(Call& c) {
  const auto pair = [&](const std::string& name) { return Dims{c.integer(name + "_h"), c.integer(name + "_w")}; };
  return lower::deformable_convolution(c.b, c.self(), c.value("weight"), c.value("offset"),
                                       c.flag("use_mask") ? c.optional("mask") : Value::kAbsent, c.value("bias"),
                                       {pair("stride"), pair("dilation"), pair("pad"), pair("pad")},
                                       c.integer("groups"), c.integer("offset_groups"));
}

constexpr Mapping kMappings[] = {
    {"torchvision::deform_conv2d",
     "self weight offset mask bias stride_h stride_w pad_h pad_w dilation_h dilation_w groups offset_groups use_mask",
     convolve_deformed},
    {"torchvision::nms", "dets scores iou_threshold", suppress},
    {"torchvision::roi_align", "self rois spatial_scale pooled_height pooled_width sampling_ratio aligned",
     align_regions},
    {"torchvision::roi_pool", "self rois spatial_scale pooled_height pooled_width", pool_regions},
};

}  // namespace

Mappings vision_mappings() { return kMappings; }

}  // namespace thimble::torch
