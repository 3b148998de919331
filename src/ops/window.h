// The sliding window of convolution and pooling.
#pragma once

#include "base/status.h"

namespace thimble {

enum class Padding : int32_t {
  kExplicit,
  kSame,       // the output is ceil(input / stride), with any odd padding at the end
  kSameLower,  // likewise, at the start
  kCount
};

// One spatial axis.
struct WindowAxis {
  int32_t stride = 1;
  int32_t dilation = 1;
  int32_t pad_before = 0;  // these two are for Padding::kExplicit
  int32_t pad_after = 0;
};

struct Window {
  Padding padding = Padding::kExplicit;
  WindowAxis y = {};
  WindowAxis x = {};
};

// A window on one axis, settled for an input size.
struct Sweep {
  int input = 0;
  int output = 0;
  int taps = 1;
  int stride = 1;
  int dilation = 1;
  int pad_before = 0;
  int pad_after = 0;

  int extent() const { return (taps - 1) * dilation + 1; }
  // The input position under a tap, which may be in the padding.
  int position(int out, int tap = 0) const { return out * stride - pad_before + tap * dilation; }
  bool is_inside(int at) const { return at >= 0 && at < input; }
  // Taps [first_tap, end_tap) of an output fall inside the input.
  int first_tap(int out) const { return std::min(taps, ceil_div(std::max(0, -position(out)), dilation)); }
  int end_tap(int out) const { return std::min(taps, ceil_div(std::max(0, input - position(out)), dilation)); }
};

// With `round_up`, a last window that hangs over the end counts too, provided that it starts before the end padding.
Status settle_window(Padding padding, const WindowAxis& axis, int64_t input, int64_t taps, bool round_up, Sweep& sweep);

// The input size that a transposed convolution gives back when none is asked for.
int64_t transposed_size(Padding padding, const WindowAxis& axis, int64_t output, int64_t taps);

}  // namespace thimble
