// Operators that address elements by coordinates. Like those of movement.h they take any type and keep the encoding.
// A negative index counts from the end, and one out of range is an error.
//
// GatherNd(x, indices [..., D]): indices.shape[:-1] + x.shape[batch_dims + D:]. Each row of `indices` picks a slice.
// GatherElements(x, indices): the shape of `indices`, each of which stands in for its own coordinate on the axis.
// ScatterNd(x, indices [..., D], updates): x, with each slice that a row of `indices` picks changed in turn. `updates`
//   broadcasts to the shape that GatherNd would give.
#pragma once

#include <cstdint>

namespace thimble {

struct GatherNdAttrs {
  int32_t batch_dims = 0;
};

// GatherElements takes the AxisAttrs of movement.h.

// All but kReplace need real numbers.
enum class ScatterFn : int32_t { kReplace, kAdd, kMultiply, kMinimum, kMaximum, kCount };

struct ScatterAttrs {
  ScatterFn function = ScatterFn::kReplace;
};

}  // namespace thimble
