// Lowerings on images and boxes.
#pragma once

#include "graph/builder.h"
#include "ops/resize.h"
#include "ops/suppression.h"

namespace thimble::lower {

// Samples where TensorFlow and TFLite do for these flags. The output is by default encoded like x.
Value resize(Builder& b, Value x, Value size, ResizeMode mode, bool align_corners, bool half_pixel_centers,
             const std::optional<Encoding>& output = {});

// The inputs of SuppressBoxes.
struct Suppression {
  Value boxes;
  Value scores;
  Value limit;
  Value overlap_threshold;
  Value score_threshold = Value::kAbsent;
  Value sigma = Value::kAbsent;
  SuppressBoxesAttrs attrs = {};
};

struct KeptBoxes {
  Value indices;  // int32
  Value scores;
  Value count;  // an int32 scalar
};

// For boxes [N, 4] or, if `given_overlaps`, overlaps [N, N]. The results are `count` long or, if `padded`, filled with
// zeros up to the limit.
KeptBoxes suppress_boxes(Builder& b, const Suppression& inputs, bool padded, bool given_overlaps = false);

struct Detections {
  Value boxes;    // [B, total, 4]
  Value scores;   // [B, total]
  Value classes;  // [B, total], float32
  Value counts;   // [B], int32
};

// TensorFlow's CombinedNonMaxSuppression: boxes [B, N, 1 or C, 4] and scores [B, N, C] are suppressed for each class,
// with the limit holding for each, and the best `total` of all classes are kept.
Detections suppress_by_class(Builder& b, const Suppression& inputs, Value total, bool pad_per_class, bool clip_boxes);

}  // namespace thimble::lower
