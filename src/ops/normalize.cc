#include "ops/normalize.h"

#include "ops/checks.h"

namespace thimble {

Status settle_normalize(const Node& node, NormalizeGeometry& geometry) {
  const auto attrs = node.attrs<NormalizeAttrs>();
  const Shape& shape = node.input(0).shape;
  const int last = shape.rank() - 1;
  THIMBLE_TRY(require_real(node));
  THIMBLE_TRY(require_ordered(attrs.clamp));
  const int groups = std::max(attrs.groups, 1);
  THIMBLE_REQUIRE(attrs.groups >= 0 && last >= (attrs.groups > 0 ? 1 : 0) && shape.back() % groups == 0,
                  "the channels of shape {} cannot be normalized in {} groups", shape, groups);
  for (const size_t index : {1, 2}) {
    const Tensor* factors = node.optional_input(index);
    THIMBLE_REQUIRE(factors == nullptr || factors->shape == Shape{shape.back()},
                    "a scale or bias of shape {} does not fit the last axis of {}", factors->shape, shape);
  }
  const int first_pooled = attrs.groups > 0 ? 1 : last;
  geometry = {static_cast<int>(shape.product(0, first_pooled)), static_cast<int>(shape.product(first_pooled, last)),
              groups, static_cast<int>(shape.back()) / groups};
  return {};
}

Status infer_normalize(const Node& node) {
  NormalizeGeometry geometry;
  node.output().shape = node.input(0).shape;
  return settle_normalize(node, geometry);
}

Status evaluate_normalize(const Node& node, Workspace& /*workspace*/) {
  const auto attrs = node.attrs<NormalizeAttrs>();
  NormalizeGeometry geometry;
  THIMBLE_TRY(settle_normalize(node, geometry));
  const Tensor* scale = node.optional_input(1);
  const Tensor* bias = node.optional_input(2);
  const int channels = geometry.groups * geometry.group_channels;
  const double count = geometry.pixels * geometry.group_channels;
  for (int sample = 0; sample < geometry.samples; ++sample) {
    for (int first = 0; first < channels; first += geometry.group_channels) {
      const auto for_group = [&](const auto& visit) {
        for (int pixel = 0; pixel < geometry.pixels; ++pixel) {
          for (int channel = first; channel < first + geometry.group_channels; ++channel) {
            const int at = (sample * geometry.pixels + pixel) * channels + channel;
            visit(load_real(node.input(0), at), at, channel);
          }
        }
      };
      double mean = 0;
      double variance = 0;
      if (attrs.centered != 0) for_group([&](double x, int /*at*/, int /*channel*/) { mean += x; });
      mean /= count;
      for_group([&](double x, int /*at*/, int /*channel*/) { variance += (x - mean) * (x - mean); });
      const double deviation = std::sqrt(variance / count + attrs.epsilon);
      for_group([&](double x, int at, int channel) {
        const double scaled = (x - mean) / deviation * (scale != nullptr ? load_real(*scale, channel) : 1);
        store_real(node.output(), at, attrs.clamp.apply(scaled + (bias != nullptr ? load_real(*bias, channel) : 0)));
      });
    }
  }
  return {};
}

}  // namespace thimble
