// Layers that read channels-first images [N, C, H, W] at places which are themselves inputs.
#pragma once

#include "import/common/channels_first.h"

namespace thimble::lower {

struct Regions {
  Value boxes;          // [R, 4]: (left, top, right, bottom)
  Value images;         // [R]: the image that each is in
  Value spatial_scale;  // one number, from the boxes' units to pixels
  int64_t height = 1;   // of the output
  int64_t width = 1;
};

struct RoiAlign {
  int64_t sampling_ratio = 0;  // samples on each axis of a bin; if not positive, about one for each pixel
  bool aligned = false;        // pixels' centres are at halves, and a box may be less than one wide
  bool takes_maximum = false;  // as ONNX has it: of each sample's four weighted pixels
};

// Both give [R, C, height, width].
Value roi_align(Builder& b, Value x, const Regions& regions, const RoiAlign& how);
Value roi_pool(Builder& b, Value x, const Regions& regions);

// A convolution whose taps are moved by `offsets` [N, offset_groups * taps * spatial axes, out...] and multiplied by
// `mask` [N, offset_groups * taps, out...]. The bias and the mask may be absent.
Value deformable_convolution(Builder& b, Value x, Value filter, Value offsets, Value mask, Value bias,
                             const SpatialWindow& window, int64_t groups, int64_t offset_groups);

}  // namespace thimble::lower
