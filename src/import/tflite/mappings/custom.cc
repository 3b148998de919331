#include "import/tflite/mappings/custom.h"

#include "import/tflite/mappings/custom_options.h"
#include "ops/detection.h"

namespace thimble::tflite {

Values detection_post_process(Lowering& node) {
  constexpr int32_t kDefaultLimitPerClass = 100;
  const flexbuffers::Map options = custom_options(node).AsMap();
  DetectObjectsAttrs attrs = {.classes = options["num_classes"].AsInt32(),
                              .limit = options["max_detections"].AsInt32(),
                              .classes_per_box = options["max_classes_per_detection"].AsInt32(),
                              .least_score = options["nms_score_threshold"].AsFloat(),
                              .most_overlap = options["nms_iou_threshold"].AsFloat(),
                              .scales = {options["y_scale"].AsFloat(), options["x_scale"].AsFloat(),
                                         options["h_scale"].AsFloat(), options["w_scale"].AsFloat()}};
  if (options["use_regular_nms"].AsBool()) {
    const flexbuffers::Reference limit = options["detections_per_class"];
    attrs.limit_per_class = limit.IsNull() ? kDefaultLimitPerClass : limit.AsInt32();
    expect(attrs.limit_per_class > 0, "detections_per_class must be positive");
  }
  return node.b.emit_many(Op::kDetectObjects, encode_attrs(attrs), node.inputs(), std::vector<Encoding>(4));
}

}  // namespace thimble::tflite
