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

}  // namespace

void depthwise_f32(const Layer& base, const Band& band) {
  const auto& layer = static_cast<const DepthwiseLayer&>(base);
  const Epilogue& epilogue = layer.epilogue;
  Function function = choose_slide<FloatArithmetic>(layer);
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
