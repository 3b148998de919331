// Float depthwise convolution, straight from the input's rows.
#include "backends/cpu/kernels/depthwise.h"

namespace thimble::cpu::THIMBLE_ISA {
namespace {

void finish_in_place(const DepthwiseLayer& layer, const Place& start, size_t pixels) {
  constexpr int kRun = 4;
  for (size_t pixel = 0; pixel < pixels; pixel += kRun) {
    const Place place = start + pixel;
    const int count = static_cast<int>(std::min<size_t>(kRun, pixels - pixel));
    THIMBLE_KEEP_LOOP
    for (int channel = 0; channel < layer.out_channels; channel += kLanes) {
      const int lanes = std::min(kLanes, layer.out_channels - channel);
      Floats sums[1][kRun];
      for_sums(sums[0], [](Floats& sum) THIMBLE_LAMBDA { sum = splat(0); });
      for_pixels(sums[0], count, place.output + size_t{4} * channel, place.output_step,
                 [&](Floats& sum, std::byte* from) THIMBLE_LAMBDA {
                   sum = lanes == kLanes ? load(kFloats, from) : load(kFloats, from, static_cast<size_t>(lanes));
                 });
      finish_tile<FloatArithmetic>(sums, layer.epilogue, place, count, channel, lanes);
    }
  }
}

// A 3x3 window over a run of pixels, through all their channels in order.
template <int kStride, int kRun>
[[gnu::noinline]] void sweep_channels(const Job& job) {
  constexpr int kTaps = 3;
  constexpr int kColumns = (kRun - 1) * kStride + kTaps;
  const DepthwiseLayer& layer = *job.layer;
  const size_t pixel_bytes = size_t{4} * layer.out_channels;
  const size_t tap_step = tap_bytes(layer);
  const Clamper clamp(layer.epilogue.bounds);
  for (int row = 0; row < job.rows; ++row) {
    for (int next = 0; next < layer.x.output; next += kRun) {
      const int first = std::min(next, layer.x.output - kRun);
      const std::byte* pixels[kTaps][kColumns];
      THIMBLE_KEEP_LOOP
      for (int x = 0; x < kColumns; ++x) {
        const auto column = static_cast<size_t>(first * kStride + x - job.pad_before);
        for (int y = 0; y < kTaps; ++y) {
          pixels[y][x] = column < static_cast<size_t>(job.width) ? job.inputs[row * kTaps + y] + column * pixel_bytes
                                                                 : layer.zero_row;
        }
      }
      std::byte* output = job.output + row * layer.out_row_bytes + first * pixel_bytes;
      for_channels(layer.out_channels, [&](size_t channel) THIMBLE_LAMBDA {
        const Floats bias = load(kFloats, static_cast<const float*>(layer.epilogue.bias) + channel);
        Floats sums[kRun];
        for_sums(sums, [&](Floats& sum) THIMBLE_LAMBDA { sum = bias; });
        THIMBLE_UNROLL
        for (int y = 0; y < kTaps; ++y) {
          const auto weight = [&](int x) THIMBLE_LAMBDA {
            return load(kFloats, layer.weights + (y * kTaps + x) * tap_step + 4 * channel);
          };
          const Floats weights[] = {weight(0), weight(1), weight(2)};
          THIMBLE_UNROLL
          for (int x = 0; x < kColumns; ++x) {
            const Floats input = load(kFloats, pixels[y][x] + 4 * channel);
            THIMBLE_UNROLL
            for (int out = 0; out < kRun; ++out) {
              if (const int tap = x - out * kStride; tap >= 0 && tap < kTaps)
                sums[out] = hn::MulAdd(input, weights[tap], sums[out]);
            }
          }
        }
        for_pixels(sums, kRun, output + 4 * channel, pixel_bytes,
                   [&](Floats& sum, std::byte* to) THIMBLE_LAMBDA { store(kFloats, clamp(sum), to); });
      });
    }
  }
}

// Wide pixels fall in few sets of the cache, so sliding along a row of them does not stay there.
Function choose_sweep(const DepthwiseLayer& layer) {
  constexpr int kWideChannels = 256;
  constexpr int kRun = 7;
  const Sweep& x = layer.x;
  if (layer.out_channels < kWideChannels || layer.y.taps != 3 || x.taps != 3 || x.dilation != 1) return nullptr;
  if (x.stride == 1 && x.output >= kRun) return sweep_channels<1, kRun>;
  return x.stride == 2 && x.output >= 2 ? sweep_channels<2, 2> : nullptr;
}

}  // namespace

void depthwise_f32(const Layer& base, const Band& band) {
  const auto& layer = static_cast<const DepthwiseLayer&>(base);
  const Epilogue& epilogue = layer.epilogue;
  Function function = choose_sweep(layer);
  if (function == nullptr) function = choose_slide<FloatArithmetic>(layer);
  if (function == nullptr) function = choose_gather<FloatArithmetic>(layer);
  auto** inputs = reinterpret_cast<const std::byte**>(band.scratch);
  Place place = place_of(layer, band, sizeof(float));
  for (int first = band.rows.first; first < band.rows.end; first += DepthwiseLayer::kRowsAtOnce) {
    const int rows = std::min(DepthwiseLayer::kRowsAtOnce, band.rows.end - first);
    for (int row = 0, index = 0; row < rows; ++row) {
      for (int tap = 0; tap < layer.planes; ++tap) inputs[index++] = input_row(layer, band, first + row, tap);
    }
    function({&layer, inputs, rows, layer.x.input, layer.x.pad_before, place.output, 0});
    const size_t pixels = static_cast<size_t>(rows) * layer.x.output;
    if (epilogue.residual != nullptr || epilogue.slopes != nullptr || epilogue.hard_swish)
      finish_in_place(layer, place, pixels);
    place = place + pixels;
  }
}

}  // namespace thimble::cpu::THIMBLE_ISA
