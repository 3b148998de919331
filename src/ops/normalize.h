// Normalize(x, scale [C]?, bias [C]?): (x - mean) / sqrt(variance + epsilon) * scale + bias, where C is x's last axis.
//
// With no groups the statistics are of each row of C, which is layer norm. Otherwise x is [N, ..., C], and they are of
// each group of adjacent channels over all the axes between, which is group norm, or instance norm with C groups.
#pragma once

#include "ops/elements.h"
#include "ops/op.h"

namespace thimble {

struct NormalizeAttrs {
  float epsilon = 1e-5F;
  int32_t groups = 0;
  int32_t centered = 1;  // if not, the mean is taken as 0, which is RMS norm
  Clamp clamp = {};
};

// x as [samples, pixels, groups, group_channels].
struct NormalizeGeometry {
  int samples = 0;
  int pixels = 0;
  int groups = 0;
  int group_channels = 0;
};

Status settle_normalize(const Node& node, NormalizeGeometry& geometry);

}  // namespace thimble
