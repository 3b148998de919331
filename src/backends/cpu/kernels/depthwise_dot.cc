// 8-bit depthwise convolution, from rows that are staged as words.
#include "backends/cpu/kernels/depthwise.h"

namespace thimble::cpu::THIMBLE_ISA {
namespace {

// Makes each element of the rows one byte or half of a word.
void stage_plane(const DepthwiseLayer& layer, const std::byte* const (&rows)[DotStager::kDepth], std::byte* to) {
  const PaddedRow padded(layer);
  const size_t pixel_bytes = size_t{4} * layer.in_channels;
  const DotStager stager(layer.input_code);
  to = fill(DotStager::kTag, stager.padding(), to, padded.before * pixel_bytes);
  const std::byte* from[DotStager::kDepth];
  std::copy_n(rows, DotStager::kDepth, from);
  for_vectors<DotStager::kStep>(padded.inside * layer.in_channels, [&](size_t index, auto lanes) THIMBLE_LAMBDA {
    const auto read = [&](int row) THIMBLE_LAMBDA { return stager(from[row % DotStager::kDepth] + index, lanes); };
    auto* words = reinterpret_cast<DotStager::Element*>(to + 4 * index);
    if constexpr (DotStager::kDepth == 4) {
      hn::StoreInterleaved4(read(0), read(1), read(2), read(3), DotStager::kTag, words);
    } else {
      hn::StoreInterleaved2(read(0), read(1), DotStager::kTag, words);
    }
  });
  fill(DotStager::kTag, stager.padding(), to + padded.inside * pixel_bytes, padded.after * pixel_bytes);
}

}  // namespace

void depthwise_q8(const Layer& base, const Band& band) {
  const auto& layer = static_cast<const DepthwiseLayer&>(base);
  const Sweep& y = layer.y;
  Function function = choose_slide<DotArithmetic>(layer);
  // A word's fourth byte is then the row that the next output needs.
  const bool shares_rows =
      DotStager::kDepth == 4 && function != nullptr && layer.x.taps == 3 && y.taps == 3 && y.stride == y.dilation;
  if (function == nullptr) function = choose_gather<DotArithmetic>(layer);
  auto** inputs = reinterpret_cast<const std::byte**>(band.scratch);
  std::byte* planes = band.scratch + layer.pointer_bytes();
  const size_t plane_bytes =
      round_up(size_t{4} * layer.padded_width * layer.in_channels + kStagingSlack, os::kAlignment);
  for (int index = 0; index < 2 * layer.parts; ++index) {
    for (int plane = 0; plane < layer.planes; ++plane)
      inputs[index * layer.planes + plane] = planes + plane * plane_bytes;
  }

  for (int first = band.rows.first, rows = 0; first < band.rows.end; first += rows) {
    rows = shares_rows && first + 1 < band.rows.end ? 2 : 1;
    for (int plane = 0, tap = 0; plane < layer.planes; ++plane) {
      const std::byte* sources[DotStager::kDepth];
      // Past the last tap the weights are zero, and reading that one again costs least.
      for (const std::byte*& source : sources)
        source = input_row(layer, band, first, std::min(tap++, y.taps + rows - 2));
      stage_plane(layer, sources, planes + plane * plane_bytes);
    }
    function({&layer, inputs, rows, layer.padded_width, 0,
              band.output + (first - band.rows.first) * layer.out_row_bytes, 8});
  }
}

}  // namespace thimble::cpu::THIMBLE_ISA
