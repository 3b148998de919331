// Depthwise convolution: a vector of channels for a run of pixels at a time, so that neighbours share their loads.
#include "backends/cpu/kernels/arithmetic.h"
#include "base/os.h"

namespace thimble::cpu::THIMBLE_ISA {
namespace {

constexpr int kRun = 8;

// One output row's work.
struct Row {
  const DepthwiseLayer* layer;
  const TapRow* taps;
  const TapRow* taps_end;
  uint32_t* masks;
  int width;  // of the tap rows
  int pad_before;
  Place place;
};

// Bit i is set if column `start + i * step` is in the row.
THIMBLE_INLINE uint32_t columns_inside(int start, int step, int count, int width) {
  if (start >= 0 && start + int64_t{count - 1} * step < width) return UINT32_MAX;
  uint32_t mask = 0;
  THIMBLE_KEEP_LOOP
  for (int index = 0; index < count; ++index) {
    mask |= static_cast<uint32_t>(static_cast<uint64_t>(start + int64_t{index} * step) < static_cast<uint64_t>(width))
            << index;
  }
  return mask;
}

// With kTaps of 1 it takes any window, a tap at a time, and `Lanes` may be size_t for fewer channels than a vector's.
// Otherwise a dilated window has stride 1, and a run takes pixels that far apart.
template <class Arithmetic, int kTaps, int kStride, class Lanes = Whole>
[[gnu::noinline]] void convolve_row(const Row& row) {
  using Vector = typename Arithmetic::Vector;
  constexpr auto kTag = Arithmetic::kTag;
  constexpr int kColumns = (kRun - 1) * kStride + kTaps;
  const DepthwiseLayer& layer = *row.layer;
  const Sweep& x = layer.x;
  const int channels = layer.out_channels;
  const int spacing = kTaps == 1 ? 1 : x.dilation;
  const int column_step = kTaps == 1 ? x.stride : x.dilation;
  const int tap_groups = kTaps == 1 ? x.taps : 1;
  const ptrdiff_t pixel_bytes = ptrdiff_t{4} * channels;
  const ptrdiff_t column_bytes = pixel_bytes * column_step;
  const size_t tap_bytes = 4 * round_up<size_t>(channels, kChannelGranule);

  for (int phase = 0; phase < std::min(spacing, x.output); ++phase) {
    const int count = spacing == 1 ? x.output : ceil_div(x.output - phase, spacing);
    for (int done = 0; done < count; done += kRun) {
      const int first = phase + done * spacing;
      const int start = first * x.stride - row.pad_before;
      THIMBLE_KEEP_LOOP
      for (int group = 0; group < tap_groups; ++group) {
        row.masks[group] = columns_inside(start + group * x.dilation, column_step, kColumns, row.width);
      }
      Place place = row.place + first;
      place.output_step *= spacing;
      place.residual_step *= spacing;

      THIMBLE_KEEP_LOOP
      for (int next = 0; next < channels; next += kLanes) {
        // The last vector overlaps the one before.
        const int channel = std::max(0, std::min(next, channels - kLanes));
        const int here = std::min(kLanes, channels - channel);
        Lanes lanes = {};
        if constexpr (!std::is_same_v<Lanes, Whole>) lanes = here;
        Vector sums[1][kRun];
        const Vector bias = load(kTag, static_cast<const int32_t*>(layer.epilogue.bias) + channel);
        for_sums(sums[0], [&](Vector& sum) THIMBLE_LAMBDA { sum = bias; });

        THIMBLE_KEEP_LOOP
        for (int group = 0; group < tap_groups; ++group) {
          const uint32_t mask = row.masks[group];
          const ptrdiff_t offset = (start + group * x.dilation) * pixel_bytes + ptrdiff_t{4} * channel;
          THIMBLE_KEEP_LOOP
          for (const TapRow* tap = row.taps; tap != row.taps_end; ++tap) {
            Vector weights[kTaps];
            THIMBLE_UNROLL
            for (int index = 0; index < kTaps; ++index) {
              weights[index] = load(kTag, tap->weights + (group + index) * tap_bytes + size_t{4} * channel);
            }
            // An integer, as it passes through the padding.
            uintptr_t address = reinterpret_cast<uintptr_t>(tap->input) + offset;
            THIMBLE_UNROLL
            for (int column = 0; column < kColumns; ++column, address += column_bytes) {
              if (((mask >> column) & 1) == 0) [[unlikely]]
                continue;
              const Vector input = load(kTag, reinterpret_cast<const void*>(address), lanes);
              THIMBLE_UNROLL
              for (int index = 0; index < kTaps; ++index) {
                const int pixel = (column - index) / kStride;
                if (column >= index && (column - index) % kStride == 0 && pixel < kRun) {
                  sums[0][pixel] = Arithmetic::multiply_add(input, weights[index], sums[0][pixel]);
                }
              }
            }
          }
        }
        finish_tile<Arithmetic>(sums, layer.epilogue, place, std::min(kRun, count - done), channel, here);
      }
    }
  }
}

using RowFunction = void (*)(const Row&);

template <class Arithmetic>
RowFunction choose_row_function(const DepthwiseLayer& layer) {
  // Staged rows have room after them.
  if constexpr (Arithmetic::kDepth == 1) {
    if (layer.out_channels < kLanes) return convolve_row<Arithmetic, 1, 1, size_t>;
  }
  const Sweep& x = layer.x;
  if (x.stride == 1 && x.taps == 3) return convolve_row<Arithmetic, 3, 1>;
  if (x.stride == 1 && x.taps == 5) return convolve_row<Arithmetic, 5, 1>;
  if (x.stride == 2 && x.dilation == 1 && x.taps == 3) return convolve_row<Arithmetic, 3, 2>;
  if (x.stride == 2 && x.dilation == 1 && x.taps == 5) return convolve_row<Arithmetic, 5, 2>;
  return convolve_row<Arithmetic, 1, 1>;
}

// Makes each element of the rows one byte or half of a word.
void stage_plane(const DepthwiseLayer& layer, const std::byte* const (&rows)[Stager::kDepth], std::byte* to) {
  const PaddedRow padded(layer);
  const size_t pixel_bytes = size_t{4} * layer.in_channels;
  const Stager stager(layer.input_code);
  to = fill(Stager::kTag, stager.padding(), to, padded.before * pixel_bytes);
  const std::byte* from[Stager::kDepth];
  std::copy_n(rows, Stager::kDepth, from);
  for_vectors<Stager::kStep>(padded.inside * layer.in_channels, [&](size_t index, auto lanes) THIMBLE_LAMBDA {
    const auto read = [&](int row) THIMBLE_LAMBDA { return stager(from[row % Stager::kDepth] + index, lanes); };
    auto* words = reinterpret_cast<Stager::Element*>(to + 4 * index);
    if constexpr (Stager::kDepth == 4) {
      hn::StoreInterleaved4(read(0), read(1), read(2), read(3), Stager::kTag, words);
    } else {
      hn::StoreInterleaved2(read(0), read(1), Stager::kTag, words);
    }
  });
  fill(Stager::kTag, stager.padding(), to + padded.inside * pixel_bytes, padded.after * pixel_bytes);
}

template <class Arithmetic>
void convolve(const DepthwiseLayer& layer, const Band& band) {
  constexpr bool kIsStaged = Arithmetic::kDepth > 1;
  const Sweep& y = layer.y;
  const RowFunction function = choose_row_function<Arithmetic>(layer);
  auto* taps = reinterpret_cast<TapRow*>(band.scratch);
  const size_t tap_rows = static_cast<size_t>(layer.parts) * layer.planes;
  const size_t tap_row_bytes = 4 * round_up<size_t>(layer.out_channels, kChannelGranule) * layer.x.taps;
  std::byte* planes = band.scratch + round_up(tap_rows * sizeof(TapRow) + size_t{4} * layer.x.taps, os::kAlignment);
  const size_t plane_bytes =
      round_up(size_t{4} * layer.padded_width * layer.in_channels + kStagingSlack, os::kAlignment);
  Row row = {&layer,
             taps,
             taps + tap_rows,
             reinterpret_cast<uint32_t*>(taps + tap_rows),
             kIsStaged ? layer.padded_width : layer.x.input,
             kIsStaged ? 0 : layer.x.pad_before,
             place_of(layer, band, Arithmetic::kElementSize)};
  for (size_t index = 0; kIsStaged && index < tap_rows; ++index) {
    taps[index] = {planes + index % layer.planes * plane_bytes, layer.weights + index * tap_row_bytes};
  }

  for (int out = band.rows.first; out < band.rows.end; ++out, row.place = row.place + layer.x.output) {
    if constexpr (kIsStaged) {
      for (int plane = 0; plane < layer.planes; ++plane) {
        const std::byte* rows[Stager::kDepth];
        for (int index = 0, tap = plane * Stager::kDepth; index < Stager::kDepth; ++index, ++tap) {
          // Past the last tap the weights are zero, and reading that one again costs least.
          const int at = y.position(out, std::min(tap, y.taps - 1));
          rows[index] = y.is_inside(at) ? band.input[at] : layer.zero_row;
        }
        stage_plane(layer, rows, planes + plane * plane_bytes);
      }
    } else {
      TapRow* end = taps;
      for (int tap = 0; tap < y.taps; ++tap) {
        const int at = y.position(out, tap);
        if (y.is_inside(at)) *end++ = {band.input[at], layer.weights + tap * tap_row_bytes};
      }
      row.taps_end = end;
    }
    function(row);
  }
}

}  // namespace

void depthwise_f32(const Layer& layer, const Band& band) {
  convolve<FloatArithmetic>(static_cast<const DepthwiseLayer&>(layer), band);
}

void depthwise_q8(const Layer& layer, const Band& band) {
  convolve<DotArithmetic>(static_cast<const DepthwiseLayer&>(layer), band);
}

}  // namespace thimble::cpu::THIMBLE_ISA
