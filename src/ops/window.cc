#include "ops/window.h"

#include "ops/checks.h"

namespace thimble {

Status settle_window(Padding padding, const WindowAxis& axis, int64_t input, int64_t taps, bool round_up,
                     Sweep& sweep) {
  THIMBLE_TRY(require_known(padding));
  const int64_t stride = axis.stride;
  THIMBLE_REQUIRE(taps > 0 && stride > 0 && axis.dilation > 0,
                  "window size {}, stride {} and dilation {} must be positive", taps, stride, axis.dilation);
  const int64_t extent = (taps - 1) * axis.dilation + 1;
  int64_t before = axis.pad_before;
  int64_t after = axis.pad_after;
  if (padding != Padding::kExplicit) {
    const int64_t total = std::max<int64_t>(0, (ceil_div(input, stride) - 1) * stride + extent - input);
    before = (total + (padding == Padding::kSameLower ? 1 : 0)) / 2;
    after = total - before;
  }
  const int64_t padded = before + input + after;
  // The sum bounds all of Sweep's arithmetic.
  THIMBLE_REQUIRE(before >= 0 && after >= 0 && padded + extent + stride + axis.dilation <= INT32_MAX,
                  "a window of {} with stride {} and padding {}, {} is out of range", extent, stride, before, after);

  int64_t output = (padded - extent + stride + (round_up ? stride - 1 : 0)) / stride;
  THIMBLE_REQUIRE(output >= 0, "a window of {} does not fit an input of {}", extent, padded);
  if (round_up && output > 0 && (output - 1) * stride >= before + input) --output;
  if (padding != Padding::kExplicit) output = ceil_div(input, stride);
  sweep = {.input = static_cast<int>(input),
           .output = static_cast<int>(output),
           .taps = static_cast<int>(taps),
           .stride = axis.stride,
           .dilation = axis.dilation,
           .pad_before = static_cast<int>(before),
           .pad_after = static_cast<int>(after)};
  return {};
}

int64_t transposed_size(Padding padding, const WindowAxis& axis, int64_t output, int64_t taps) {
  if (padding != Padding::kExplicit) return output * axis.stride;
  return (output - 1) * axis.stride + (taps - 1) * axis.dilation + 1 - axis.pad_before - axis.pad_after;
}

}  // namespace thimble
