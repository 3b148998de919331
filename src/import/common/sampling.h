// Reading images between their pixels.
#pragma once

#include "import/common/channels_first.h"
#include "import/common/expression.h"

namespace thimble::lower {

// The weight of a tap at this distance, for kBilinear or kBicubic.
Expr filter_weight(ResizeMode mode, float cubic_coefficient, Expr distance);

// The values [N, P, C] of x [N, spatial..., C] at P points in each image. There is a tensor of positions [N, P], in
// pixels, for each spatial axis. A reflection is about the centres of the edge pixels if `align_corners`, and otherwise
// about their outer sides.
Value sample_points(Builder& b, Value x, const Values& positions, ResizeMode mode, GridPadding padding,
                    bool align_corners = false);

}  // namespace thimble::lower
