// Depthwise convolution, a vector of channels at a time.
#pragma once

#include "backends/cpu/kernels/arithmetic.h"
#include "base/os.h"

namespace thimble::cpu::THIMBLE_ISA {
namespace {

// Some output rows' work. Results are only clamped; the rest of a float epilogue is a pass of its own.
struct Job {
  const DepthwiseLayer* layer;
  const std::byte* const* inputs;  // for each output row, a row for each part and plane
  int rows;
  int width;  // of those
  int pad_before;
  std::byte* output;
  // The weights move up by this many bits from one row to the next, when the rows share their staged input.
  int weight_shift;
};

THIMBLE_INLINE size_t tap_bytes(const Layer& layer) {
  return 4 * round_up<size_t>(layer.out_channels, kChannelGranule);
}

// Calls body(channel) for each vector. The last overlaps the one before, if there is one.
template <class Body>
THIMBLE_INLINE void for_channels(int channels, const Body& body) {
  THIMBLE_KEEP_LOOP
  for (int next = 0; next < channels; next += kLanes)
    body(static_cast<size_t>(std::max(0, std::min(next, channels - kLanes))));
}

// Slides along each row with the weights in registers. Each input is loaded once, and adds to all the sums that it is
// part of. A dilated window has stride 1, and takes a pass for each phase.
template <class Arithmetic, class Writer, int kRows, int kTaps, int kStride, class Lanes>
THIMBLE_INLINE void slide_with(const Job& job, Lanes lanes) {
  using Vector = typename Arithmetic::Vector;
  constexpr auto kTag = Arithmetic::kTag;
  constexpr int kOpen = (kTaps - 1) / kStride + 1;
  const DepthwiseLayer& layer = *job.layer;
  const int channels = layer.out_channels;
  const ptrdiff_t pixel_bytes = ptrdiff_t{4} * channels;
  const ptrdiff_t output_bytes = channels * static_cast<ptrdiff_t>(Arithmetic::kElementSize);
  const int dilation = layer.x.dilation;
  const ptrdiff_t column_step = pixel_bytes * dilation;
  const ptrdiff_t output_step = output_bytes * dilation;
  const size_t input_end = job.width * pixel_bytes;
  const ptrdiff_t output_end = layer.x.output * output_bytes;
  const int phases = std::min(dilation, layer.x.output);

  for_channels(channels, [&](size_t channel) THIMBLE_LAMBDA {
    Vector weights[kRows][kTaps];
    THIMBLE_UNROLL
    for (int tap = 0; tap < kRows * kTaps; ++tap) {
      weights[tap / kTaps][tap % kTaps] = load(kTag, layer.weights + tap * tap_bytes(layer) + 4 * channel);
    }
    const Vector bias = load(kTag, static_cast<const int32_t*>(layer.epilogue.bias) + channel);
    const Writer write(layer.epilogue, channel);
    std::byte* output = job.output + channel * Arithmetic::kElementSize;

    THIMBLE_KEEP_LOOP
    for (int row = 0; row < job.rows; ++row, output += output_end) {
      const std::byte* inputs[kRows];
      THIMBLE_UNROLL
      for (int index = 0; index < kRows; ++index) inputs[index] = job.inputs[row * kRows + index] + 4 * channel;
      THIMBLE_KEEP_LOOP
      for (int phase = 0; phase < phases; ++phase) {
        // Newest first. Both offsets start before the row.
        Vector sums[kOpen];
        for_sums(sums, [&](Vector& sum) THIMBLE_LAMBDA { sum = bias; });
        ptrdiff_t from = (phase - job.pad_before) * pixel_bytes;
        THIMBLE_KEEP_LOOP
        for (ptrdiff_t to = phase * output_bytes - (kOpen - 1) * output_step; to < output_end; to += output_step) {
          THIMBLE_UNROLL
          for (int column = 0; column < kStride; ++column, from += column_step) {
            if ((Arithmetic::kDepth == 1 || column > 0) && static_cast<size_t>(from) >= input_end) [[unlikely]]
              continue;
            THIMBLE_UNROLL
            for (int index = 0; index < kRows; ++index) {
              const Vector input = load(kTag, inputs[index] + from);
              THIMBLE_UNROLL
              for (int tap = column; tap < kTaps; tap += kStride) {
                sums[tap / kStride] = Arithmetic::multiply_add(input, weights[index][tap], sums[tap / kStride]);
              }
            }
          }
          Vector oldest = bias;
          for_sums(sums, [&](Vector& sum) THIMBLE_LAMBDA { std::swap(sum, oldest); });
          if (to >= 0) [[likely]]
            write(oldest, output + to, lanes);
        }
      }
      if constexpr (Arithmetic::kDepth == 4 && kTaps == 3) {
        for (auto& line : weights)
          for_sums(line, [&](Ints& word) THIMBLE_LAMBDA { word = hn::ShiftLeftSame(word, job.weight_shift); });
      }
    }
  });
}

template <class Arithmetic, int kRows, int kTaps, int kStride>
[[gnu::noinline]] void slide(const Job& job) {
  using Writer = typename Arithmetic::Writer;
  if constexpr (kHasMasks && Arithmetic::kDepth > 1) {
    const size_t channels = job.layer->out_channels;
    if (channels < kLanes) return slide_with<Arithmetic, Writer, kRows, kTaps, kStride>(job, channels);
    if (job.layer->epilogue.only_saturates)
      return slide_with<Arithmetic, typename Arithmetic::Saturator, kRows, kTaps, kStride>(job, Whole());
  }
  slide_with<Arithmetic, Writer, kRows, kTaps, kStride>(job, Whole());
}

// Any window, a few pixels at a time. `Lanes` is size_t for fewer channels than a vector's.
template <class Arithmetic, class Lanes>
[[gnu::noinline]] void gather(const Job& job) {
  using Vector = typename Arithmetic::Vector;
  constexpr auto kTag = Arithmetic::kTag;
  constexpr int kRun = 6;
  const DepthwiseLayer& layer = *job.layer;
  const Sweep& x = layer.x;
  const size_t channels = layer.out_channels;
  const size_t pixel_bytes = 4 * channels;
  const size_t column_step = pixel_bytes * x.stride;
  const size_t output_step = channels * Arithmetic::kElementSize;
  const size_t input_end = job.width * pixel_bytes;
  const int tap_rows = layer.parts * layer.planes;
  Lanes lanes = {};
  if constexpr (!std::is_same_v<Lanes, Whole>) lanes = channels;

  for (int row = 0; row < job.rows; ++row) {
    for (int first = 0; first < x.output; first += kRun) {
      std::byte* output = job.output + (static_cast<size_t>(row) * x.output + first) * output_step;
      for_channels(layer.out_channels, [&](size_t channel) THIMBLE_LAMBDA {
        Vector sums[kRun];
        const Vector bias = load(kTag, static_cast<const int32_t*>(layer.epilogue.bias) + channel);
        for_sums(sums, [&](Vector& sum) THIMBLE_LAMBDA { sum = bias; });
        const std::byte* weights = layer.weights + 4 * channel;
        THIMBLE_KEEP_LOOP
        for (int index = 0; index < tap_rows; ++index) {
          const std::byte* input = job.inputs[row * tap_rows + index] + 4 * channel;
          THIMBLE_KEEP_LOOP
          for (int tap = 0; tap < x.taps; ++tap, weights += tap_bytes(layer)) {
            const Vector weight = load(kTag, weights);
            // It wraps around in the padding before the row.
            size_t from = (first * x.stride + tap * x.dilation - job.pad_before) * pixel_bytes;
            for_sums(sums, [&](Vector& sum) THIMBLE_LAMBDA {
              if (from < input_end) sum = Arithmetic::multiply_add(load(kTag, input + from, lanes), weight, sum);
              from += column_step;
            });
          }
        }
        const typename Arithmetic::Writer write(layer.epilogue, channel);
        for_pixels(sums, x.output - first, output + channel * Arithmetic::kElementSize, output_step,
                   [&](Vector& sum, std::byte* to) THIMBLE_LAMBDA { write(sum, to, lanes); });
      });
    }
  }
}

using Function = void (*)(const Job&);

// For square windows of this many taps.
template <class Arithmetic, int kTaps>
Function choose_slide(const DepthwiseLayer& layer) {
  constexpr int kPlanes = ceil_div(kTaps, Arithmetic::kDepth);
  const bool is_dense = layer.x.stride == 1;
  if (layer.x.taps != kTaps || !(is_dense || (layer.x.stride == 2 && layer.x.dilation == 1))) return nullptr;
  if (layer.parts * layer.planes == kPlanes) {
    return is_dense ? slide<Arithmetic, kPlanes, kTaps, 1> : slide<Arithmetic, kPlanes, kTaps, 2>;
  }
  if constexpr (Arithmetic::kDepth == 4) {
    if (layer.parts * layer.planes == 2 * kPlanes) {
      return is_dense ? slide<Arithmetic, 2 * kPlanes, kTaps, 1> : slide<Arithmetic, 2 * kPlanes, kTaps, 2>;
    }
  }
  return nullptr;
}

// Null if only `gather` will do. Staged rows have room after them, and others must not be read past their end.
template <class Arithmetic>
Function choose_slide(const DepthwiseLayer& layer) {
  if (layer.out_channels < kLanes && !(kHasMasks && Arithmetic::kDepth > 1)) return nullptr;
  const Function small = choose_slide<Arithmetic, 3>(layer);
  return small != nullptr ? small : choose_slide<Arithmetic, 5>(layer);
}

template <class Arithmetic>
Function choose_gather(const DepthwiseLayer& layer) {
  return layer.out_channels < kLanes ? gather<Arithmetic, size_t> : gather<Arithmetic, Whole>;
}

inline const std::byte* input_row(const DepthwiseLayer& layer, const Band& band, int out, int tap) {
  const int at = layer.y.position(out, tap);
  return layer.y.is_inside(at) ? band.input[at] : layer.zero_row;
}

}  // namespace
}  // namespace thimble::cpu::THIMBLE_ISA
