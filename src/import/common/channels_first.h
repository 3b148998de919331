// Layers on channels-first tensors [N, C, spatial...] with 1 to 3 spatial axes, as ONNX and PyTorch define them.
//
// Each wraps a channels-last operator in transposes, which the optimizer cancels. All need the rank, unless a filter,
// window or size tells it. An argument that is a Value may be computed.
#pragma once

#include "graph/builder.h"
#include "ops/pool.h"
#include "ops/resize.h"

namespace thimble::lower {

// [N, C, spatial...] to [N, spatial..., C], and back.
Value to_channels_last(Builder& b, Value x);
Value to_channels_first(Builder& b, Value x);

// A number from a file that has to fit an operator's attribute.
int32_t window_number(int64_t value);

// Each list has an entry for each spatial axis, or is empty for the default.
struct SpatialWindow {
  // One of `count` axes, with its numbers checked.
  WindowAxis axis(size_t index, size_t count) const;

  Dims strides = {};
  Dims dilations = {};
  Dims pads_before = {};
  Dims pads_after = {};
  Padding padding = Padding::kExplicit;
};

// The filter is [O, C / groups, taps...], and the bias may be absent. The output is by default encoded like x.
Value convolution(Builder& b, Value x, Value filter, Value bias, const SpatialWindow& window, int64_t groups,
                  const std::optional<Encoding>& output = {});
// The filter is [C, O / groups, taps...]. `output_padding` lengthens the end of each axis, and may be empty. So does
// negative padding, at either end.
Value transposed_convolution(Builder& b, Value x, Value filter, Value bias, const SpatialWindow& window, int64_t groups,
                             const Dims& output_padding, const std::optional<Encoding>& output = {});

struct Pooling {
  Dims size;
  SpatialWindow window = {};  // the default stride is 1
  bool ceil_mode = false;
  bool count_padding = false;
};

Value pool(Builder& b, PoolFn function, Value x, const Pooling& pooling);
// For each output of a max pool, the int64 place of its first maximum within its own channel, flattened by rows.
Value max_pool_indices(Builder& b, Value x, const Pooling& pooling);
// Zeros [N, C, size...], with each element of x at the place in its own channel that `indices` names.
Value max_unpool(Builder& b, Value x, Value indices, Value size);
// Leaves each spatial axis 1 long.
Value global_pool(Builder& b, PoolFn function, Value x);
// PyTorch's: output i of n pools the inputs from floor(i * in / n) up to ceil((i + 1) * in / n).
Value adaptive_pool(Builder& b, PoolFn function, Value x, const Dims& size);

// Where output i falls in the input, for a scale of out / in.
enum class SampleGrid : uint8_t {
  kAsymmetric,          // i / scale
  kHalfPixel,           // (i + 0.5) / scale - 0.5
  kHalfPixelOrFirst,    // likewise, but 0 if there is one output
  kHalfPixelSymmetric,  // likewise, centred where in * scale is not whole
  kPixelCentres,        // (i + 0.5) / scale
  kAlignCorners,        // i * (in - 1) / (out - 1)
  kRegion,              // likewise, between the bounds of a region
};

// PyTorch's "nearest" is kAsymmetric with kFloor, and its "nearest-exact" kHalfPixel with kHalfUp. Its antialiased
// modes have `exclude_outside` and a cubic coefficient of -0.5.
struct Resampling {
  ResizeMode mode = ResizeMode::kNearest;  // not kArea; the others serve any number of axes
  SampleGrid grid = SampleGrid::kAsymmetric;
  NearestRounding rounding = NearestRounding::kFloor;
  float cubic_coefficient = -0.75F;
  bool exclude_outside = false;   // taps outside the input count for nothing, rather than repeating its edge
  bool divides = false;           // by the scale, as ONNX does, where PyTorch multiplies by its inverse
  bool antialias = false;         // the filter widens where an axis shrinks
  Value scales = Value::kAbsent;  // floats, one for each resized axis, that stand in for out / in
  Value region = Value::kAbsent;  // for kRegion: each resized axis's start and then each one's end, from 0 to 1
  float outside = 0;              // for kRegion: the value of samples outside the input
};

// Gives the listed axes, which may be any, the lengths in the vector `size`.
Value resize_axes(Builder& b, Value x, const Dims& axes, Value size, const Resampling& how);

// The scale and bias are [C], and may be absent.
Value instance_normalize(Builder& b, Value x, Value scale, Value bias, float epsilon);
Value group_normalize(Builder& b, Value x, int64_t groups, Value scale, Value bias, float epsilon);

enum class GridPadding : uint8_t { kZeros, kBorder, kReflection };

// Samples x at the points of `grid` [N, out..., spatial axes], whose coordinates run from -1 to 1, last axis first.
Value grid_sample(Builder& b, Value x, Value grid, ResizeMode mode, GridPadding padding, bool align_corners);
// The grid for matrices `theta` [N, 2, 3] or [N, 3, 4], and an output whose whole shape is the vector `shape`.
Value affine_grid(Builder& b, Value theta, Value shape, bool align_corners);

// [N, C, H, W] to [N, C / block^2, H * block, W * block], and back. With `channels_outermost` the deep tensor's
// channels are ordered (channel, row, column), as in PyTorch's pixel shuffle; otherwise (row, column, channel).
Value blocks_to_space(Builder& b, Value x, int64_t block, bool channels_outermost);
Value space_to_blocks(Builder& b, Value x, int64_t block, bool channels_outermost);

// Each window as a column: [N, C * taps, windows].
Value image_to_columns(Builder& b, Value x, const Dims& taps, const SpatialWindow& window);
// Sums such columns into [N, C, size...]. The lengths of the vectors `size` and `taps` must be known.
Value columns_to_image(Builder& b, Value columns, Value size, Value taps, const SpatialWindow& window);

}  // namespace thimble::lower
