// A convolution with too few outputs to fill a vector makes several adjacent pixels at once, through a wider window.
#include "backends/cpu/weighted.h"

namespace thimble::cpu {
namespace {

constexpr int kMaxStride = 16;
constexpr int kMaxDepth = 1 << 18;
// Multiplies for one channel. Less does not repay another copy of the weights.
constexpr int kLeastWork = 1 << 13;

int choose_pixels(const ConvGeometry& geometry, Isa isa) {
  const Sweep& x = geometry.x;
  if (geometry.groups != 1 || x.dilation != 1 || x.stride > kMaxStride || geometry.depth() > kMaxDepth) return 1;
  if (int64_t{geometry.y.output} * x.output * geometry.depth() < kLeastWork) return 1;
  const auto multiplies = [&](int pixels) {
    return round_up(geometry.out_channels * pixels, narrowest_tile(isa)) * (x.taps + (pixels - 1) * x.stride) / pixels;
  };
  int best = 1;
  for (int pixels = 2; pixels <= kPanelWidth / geometry.out_channels; ++pixels) {
    if (x.output % pixels == 0 && multiplies(pixels) < multiplies(best)) best = pixels;
  }
  // It must clearly win, as the layer can then take no epilogue but a clamp.
  return best > 1 && 10 * multiplies(best) < 7 * multiplies(1) ? best : 1;
}

void widen_filter(const Tensor& filter, const ConvGeometry& own, const ConvGeometry& wide, std::byte* data) {
  Tensor to;
  to.type = filter.type;
  to.data = data;
  const int own_row = own.x.taps * own.in_channels;
  const int wide_row = wide.x.taps * wide.in_channels;
  for (int output = 0; output < wide.out_channels; ++output) {
    const int channel = output % own.out_channels;
    const int shift = output / own.out_channels * own.x.stride * own.in_channels;
    for (int k = 0; k < wide.depth(); ++k) {
      const int64_t at = weight_offset(filter.layout, wide.depth(), output, k);
      if (const int along = k % wide_row - shift; along >= 0 && along < own_row) {
        copy_elements(to, at, filter,
                      weight_offset(filter.layout, own.depth(), channel, k / wide_row * own_row + along));
      } else if (filter.is_quantized()) {
        store_int(to, at, filter.quantization.zero_point(channel));
      }
    }
  }
}

}  // namespace

Status widen_if_narrow(Planner& planner, ConvTask& task) {
  const ConvGeometry own = task.geometry;
  const int pixels = choose_pixels(own, planner.isa());
  if (pixels == 1) return {};
  ConvGeometry& wide = task.geometry;
  wide.out_channels *= pixels;
  wide.x.output /= pixels;
  wide.x.taps += (pixels - 1) * own.x.stride;
  wide.x.stride *= pixels;
  task.fuses = false;
  task.variant |= static_cast<uint64_t>(pixels << 8 | own.x.stride) << 40;
  const Tensor& filter = task.node->input(1);
  const std::byte* derived = nullptr;
  THIMBLE_TRY(planner.derive(
      filter, task.variant | kWidened, uint64_t{kPanelWidth} * wide.depth() * element_size(filter.type),
      [&](std::byte* data) { widen_filter(filter, own, wide, data); }, derived));
  task.filter = derived;
  return {};
}

}  // namespace thimble::cpu
