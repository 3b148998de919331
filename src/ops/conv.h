// Operators that multiply by weights.
//
// Conv(x [N, H, W, C], filter [O, KH, KW, C / groups], bias [O]?): [N, OH, OW, O]. Depthwise is groups = C.
// TransposeConv(x, filter [O, KH, KW, C / groups], bias?, size [2]?): Conv's gradient with respect to its input, whose
//   height and width are `size`. Without it they are in * stride for "same" padding, or else all that the taps reach,
//   less the padding; negative padding after adds rows or columns.
// FullyConnected(x [..., K], weights [O, K], bias [O]?): [..., O].
//
// If x is 8-bit with one scale, the filter 8-bit with one scale or one for each output, the bias int32 and the output
// 8-bit with one scale, the bias and the products of the values less their zero points are summed in int32. The sum is
// converted to float32 and multiplied by x_scale * filter_scale / output_scale for the Requantizer. If instead all are
// plain integers, the sum is the result. Any other mix of types, such as float x with int8 weights, goes by real
// values.
#pragma once

#include "ops/elements.h"
#include "ops/op.h"
#include "ops/window.h"

namespace thimble {

// For Conv and TransposeConv.
struct ConvAttrs {
  Window window = {};
  int32_t groups = 1;
  Clamp clamp = {};
};

struct FullyConnectedAttrs {
  Clamp clamp = {};
};

// Any of the three, settled for its input's shape. FullyConnected is a 1x1 Conv over a column of pixels. For
// TransposeConv, `y` and `x` describe the Conv that it reverses, so their input is the node's output.
struct ConvGeometry {
  int batch = 1;
  Sweep y;
  Sweep x;
  int in_channels = 0;
  int out_channels = 0;
  int groups = 1;
  Clamp clamp;

  int group_inputs() const { return in_channels / groups; }
  int group_outputs() const { return out_channels / groups; }
  // The weights of one output.
  int depth() const { return y.taps * x.taps * group_inputs(); }
};

Status settle_conv(const Node& node, ConvGeometry& geometry);

// Whether the node has the types for the 8-bit rule, and that rule's multiplier.
bool is_quantized_conv(const Node& node);
float conv_multiplier(const Node& node, int output);

}  // namespace thimble
