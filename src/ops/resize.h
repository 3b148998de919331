// Resize(x [N, H, W, C], size [2]): [N, size[0], size[1], C].
//
// If both tensors are 8-bit with one scale, bilinear works in float32 on the values less their zero point, and then
// multiplies by x_scale / output_scale for the Requantizer.
//
// CropAndResize(x [N, H, W, C], boxes [B, 4], images [B], size [2]): [B, size[0], size[1], C]. Each box is (y1, x1,
//   y2, x2) in the image of that index, with 0 and 1 at the centres of the first and last pixels.
#pragma once

#include <cstdint>

namespace thimble {

struct Node;

enum class ResizeMode : int32_t {
  kNearest,
  kBilinear,
  kBicubic,
  kArea,  // the mean of the input over [i * step, (i + 1) * step)
  kCount
};

// Where output i falls in the input, for a step of in / out.
enum class ResizeGrid : int32_t {
  kAsymmetric,        // i * step
  kHalfPixel,         // (i + 0.5) * step - 0.5
  kAlignCorners,      // i * (in - 1) / (out - 1)
  kHalfPixelOrFirst,  // like kHalfPixel, but 0 if there is one output
  kCount
};

enum class NearestRounding : int32_t { kFloor, kHalfUp, kHalfDown, kCeil, kCount };

struct ResizeAttrs {
  ResizeMode mode = ResizeMode::kNearest;
  ResizeGrid grid = ResizeGrid::kAsymmetric;
  NearestRounding rounding = NearestRounding::kFloor;
  float step_y = 0;  // if not 0, these stand in for in / out
  float step_x = 0;
  // The next three are for kBicubic.
  float cubic_coefficient = -0.75F;
  int32_t skip_outside = 0;    // taps outside the input count for nothing, rather than repeating its edge
  int32_t position_steps = 0;  // if not 0, positions are rounded to this fraction of a pixel
  int32_t divides = 0;         // positions are divided by out / in, and that is what the steps stand in for
};

struct CropAndResizeAttrs {
  ResizeMode mode = ResizeMode::kBilinear;  // or kNearest
  float outside = 0;                        // the value of samples outside the image
};

// With kNearest or kBilinear, an output is input[first] + (input[second] - input[first]) * weight, along x and then
// along y.
struct ResizeSample {
  int first;
  int second;
  float weight;
};

// `step` is the attribute for this axis.
ResizeSample resize_sample(const ResizeAttrs& attrs, float step, int in_size, int out_size, int index);

// Where a box's sample falls on one axis of the image; `first` is -1 if outside it.
ResizeSample crop_sample(const Node& node, int64_t box, int axis, int64_t index);

template <class T>
T blend(T first, T second, float weight) {
  const T change = (second - first) * weight;
  return first + change;
}

// `load` takes a row and a column.
template <class Load>
auto blend_corners(const ResizeSample& y, const ResizeSample& x, const Load& load) {
  return blend(blend(load(y.first, x.first), load(y.first, x.second), x.weight),
               blend(load(y.second, x.first), load(y.second, x.second), x.weight), y.weight);
}

}  // namespace thimble
