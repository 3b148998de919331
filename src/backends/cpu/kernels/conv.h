// Dense and grouped convolution, as a matrix product of windows and panels of weights.
#pragma once

#include "backends/cpu/kernels/arithmetic.h"
#include "ops/tensor.h"

namespace thimble::cpu::THIMBLE_ISA {
namespace {

constexpr int kPanelVectors = kPanelWidth / kLanes;
constexpr size_t kPanelRowBytes = 4 * kPanelWidth;
constexpr int kRegisters = kHasMasks || HWY_ARCH_ARM_A64 ? 32 : 16;
// A tile's sums take three quarters of the registers, or fewer where multiplying needs some of its own.
template <class Arithmetic>
constexpr int kTilePixels = kLanes == 16       ? 8
                            : kLanes == 8      ? (Arithmetic::kDepth == 2 ? 5 : 6)
                            : kRegisters == 32 ? 6
                                               : 2;
constexpr int kMaxBlockPixels = 8 * ConvLayer::kMostBlockTiles;
// How far ahead a lone pixel fetches its weights, which it uses only once.
constexpr size_t kLoneFetchBytes = 4096;

struct Block {
  const ConvLayer* layer;
  size_t panel_bytes;
  Place place;
  int pixels;
  size_t group_offset;  // from each window to the present group's channels
  const std::byte* windows[kMaxBlockPixels];
  int32_t excesses[kMaxBlockPixels];  // ConvLayer::weight_excess times the window's sum
};

// Some adjacent panels.
struct Columns {
  const std::byte* weights;
  size_t channel;
  int channels;
};

// Where vector `index` of a step's weights is, when it takes this many words.
THIMBLE_INLINE const std::byte* weight_vector(const std::byte* weights, size_t panel_bytes, int index,
                                              size_t words = 1) {
  return weights + index / kPanelVectors * panel_bytes + index % kPanelVectors * words * sizeof(Floats);
}

// Multiplies a tile a word at a time. The instructions that want its sums in another order specialize this.
template <class Arithmetic>
struct Multiplier {
  using Vector = typename Arithmetic::Vector;
  static constexpr int kWords = 1;
  static constexpr int kPixelGranule = 1;

  // These two go from sums by [vector of channels, pixel] to what `step` works on, and back.
  template <class Sums>
  THIMBLE_INLINE static void begin(Sums& /*sums*/) {}
  template <class Sums>
  THIMBLE_INLINE static void end(Sums& /*sums*/, const Epilogue& /*epilogue*/, size_t /*channel*/) {}

  template <int kVectors, int kPixels>
  THIMBLE_INLINE static void step(Vector (&sums)[kVectors][kPixels], const std::byte* weights, size_t panel_bytes,
                                  const std::byte* const (&windows)[kPixels], size_t at) {
    Vector panel[kVectors];
    THIMBLE_UNROLL
    for (int vector = 0; vector < kVectors; ++vector) {
      panel[vector] = load(Arithmetic::kTag, weight_vector(weights, panel_bytes, vector));
    }
    THIMBLE_UNROLL
    for (int row = 0; row < kPixels; ++row) {
      const auto word = Arithmetic::load_word(windows[row] + at);
      THIMBLE_UNROLL
      for (int vector = 0; vector < kVectors; ++vector) {
        sums[vector][row] = Arithmetic::multiply_word(word, panel[vector], sums[vector][row]);
      }
    }
  }
};

template <class Arithmetic, int kPixels, int kVectors>
[[gnu::noinline]] void multiply_tiles(const Block& block, const Columns& columns, int first, int end) {
  using Vector = typename Arithmetic::Vector;
  using Word = hn::TFromV<Vector>;
  using Steps = Multiplier<Arithmetic>;
  constexpr int kRows = round_up(kPixels, Steps::kPixelGranule);
  constexpr auto kTag = Arithmetic::kTag;
  const ConvLayer& layer = *block.layer;
  THIMBLE_KEEP_LOOP
  for (int pixel = first; pixel < end; pixel += kPixels) {
    Vector sums[kVectors][kRows];
    THIMBLE_UNROLL
    for (int vector = 0; vector < kVectors; ++vector) {
      const Vector bias = load(kTag, static_cast<const Word*>(layer.epilogue.bias) + columns.channel + vector * kLanes);
      for_sums(sums[vector], [&](Vector& sum) THIMBLE_LAMBDA { sum = bias; });
    }
    if constexpr (Arithmetic::kDepth == 4) {
      if (layer.weight_excess != 0) {
        THIMBLE_UNROLL
        for (int row = 0; row < kPixels; ++row) {
          const Ints excess = hn::Set(kInts, block.excesses[pixel + row]);
          THIMBLE_UNROLL
          for (auto& column : sums) column[row] = hn::Add(column[row], excess);
        }
      }
    }

    Steps::begin(sums);
    const std::byte* weights = columns.weights;
    const size_t panel_bytes = block.panel_bytes;
    // Large weights come from memory, so the first tiles each fetch one panel of the next columns.
    constexpr int kPanels = ceil_div(kVectors, kPanelVectors);
    const int tile = pixel / kPixels;
    const size_t ahead = tile < kPanels ? (kPanels + tile) * panel_bytes : 0;
    const int second = tile + (end - first) / kPixels;
    const size_t further = second < kPanels ? (kPanels + second) * panel_bytes : 0;
    const size_t* segment = layer.segments.data();
    THIMBLE_KEEP_LOOP
    do {
      const std::byte* windows[kRows];
      THIMBLE_UNROLL
      for (int row = 0; row < kRows; ++row) windows[row] = block.windows[pixel + std::min(row, kPixels - 1)];
      size_t at = *segment + block.group_offset;
      const size_t segment_end = at + size_t{4} * layer.segment_words;
      THIMBLE_KEEP_LOOP
      do {
        Steps::step(sums, weights, panel_bytes, windows, at);
        THIMBLE_UNROLL
        for (int word = 0; word < Steps::kWords; ++word, weights += kPanelRowBytes, at += sizeof(Word)) {
          if constexpr (kPixels == 1) {
            THIMBLE_UNROLL
            for (int panel = 0; panel < kPanels; ++panel)
              __builtin_prefetch(weights + panel * panel_bytes + kLoneFetchBytes);
          } else if constexpr (kPixels + 1 >= kTilePixels<Arithmetic>) {
            __builtin_prefetch(weights + ahead, 0, 2);
            if constexpr (kPanels > 1) __builtin_prefetch(weights + further, 0, 2);
          }
        }
        THIMBLE_OPAQUE(at);
      } while (at != segment_end);
    } while (++segment != layer.segments.data() + layer.segments.size());
    Steps::end(sums, layer.epilogue, columns.channel);
    finish_tile<Arithmetic>(sums, layer.epilogue, block.place + pixel, kPixels, columns.channel, columns.channels);
  }
}

template <class Arithmetic, int kVectors>
void multiply_columns(const Block& block, const Columns& columns) {
  constexpr int kPixels = kTilePixels<Arithmetic>;
  const int end = block.pixels;
  if constexpr (kLanes == 16) {
    // Some tiles are a pixel short, if that leaves none over.
    if (const int full = end - (round_up(end, kPixels) - end) * (kPixels - 1); full >= 0 && full < end) {
      if (full > 0) multiply_tiles<Arithmetic, kPixels, kVectors>(block, columns, 0, full);
      return multiply_tiles<Arithmetic, kPixels - 1, kVectors>(block, columns, full, end);
    }
  }
  int done = end - end % kPixels;
  if (done > 0) multiply_tiles<Arithmetic, kPixels, kVectors>(block, columns, 0, done);
  // A last tile may overlap the one before. One of a lone pixel takes about as long as three pixels of a full one.
  if constexpr (constexpr int kHalf = kPixels / 2; kLanes == 16) {
    for (; end - done > 1 && end >= kHalf; done += kHalf) {
      const int first = std::min(done, end - kHalf);
      multiply_tiles<Arithmetic, kHalf, kVectors>(block, columns, first, first + kHalf);
    }
  } else if (end - done > 1 && done > 0) {
    return multiply_tiles<Arithmetic, kPixels, kVectors>(block, columns, end - kPixels, end);
  }
  if (done < end) multiply_tiles<Arithmetic, 1, kVectors>(block, columns, done, end);
}

[[maybe_unused]] inline void sum_windows(Block& block) {
  const ConvLayer& layer = *block.layer;
  const Ints ones = hn::Set(kInts, 0x01010101);
  THIMBLE_KEEP_LOOP
  for (int pixel = 0; pixel < block.pixels; ++pixel) {
    Ints sums = hn::Zero(kInts);
    for (const size_t segment : layer.segments) {
      const std::byte* run = block.windows[pixel] + block.group_offset + segment;
      for_vectors<4 * kLanes>(layer.segment_length, [&](size_t index, auto lanes) THIMBLE_LAMBDA {
        sums = DotArithmetic::multiply_add(hn::BitCast(kInts, load(kBytes, run + index, lanes)), ones, sums);
      });
    }
    block.excesses[pixel] =
        static_cast<int32_t>(static_cast<uint32_t>(hn::ReduceSum(kInts, sums)) * layer.weight_excess);
  }
}

// Does as many of the channels that are left as suit one shape of tile, and gives their number.
template <class Arithmetic>
THIMBLE_INLINE int multiply_some(const Block& block, const std::byte* weights, size_t channel, int left) {
  const auto take = [&](int vectors) { return Columns{weights, channel, std::min(left, vectors * kLanes)}; };
  const auto multiply = [&]<int kVectors>() THIMBLE_LAMBDA {
    const Columns columns = take(kVectors);
    multiply_columns<Arithmetic, kVectors>(block, columns);
    return columns.channels;
  };
  if constexpr (kLanes == kPanelWidth) {
    const int vectors = ceil_div(left, kLanes);
    if (vectors == 1) return multiply.template operator()<1>();
    return vectors == 2 || vectors == 4 ? multiply.template operator()<2>() : multiply.template operator()<3>();
  } else {
    // A lone pixel needs more sums than a panel has, to keep the multipliers busy. Arm's integer ones do not wait.
    if constexpr (constexpr int kLoneVectors = 8; !HWY_ARCH_ARM || Arithmetic::kElementSize == 4) {
      if (block.pixels == 1 && left >= kLoneVectors * kLanes) {
        multiply_tiles<Arithmetic, 1, kLoneVectors>(block, take(kLoneVectors), 0, 1);
        return kLoneVectors * kLanes;
      }
    }
    return left <= kPanelWidth / 2 ? multiply.template operator()<kPanelVectors / 2>()
                                   : multiply.template operator()<kPanelVectors>();
  }
}

template <class Arithmetic>
void multiply_block(Block& block, Range channels) {
  const ConvLayer& layer = *block.layer;
  const int group_outputs = layer.group_outputs;
  const size_t group_bytes = static_cast<size_t>(layer.group_inputs) * (4 / Arithmetic::kDepth);
  const std::byte* weights = layer.weights + channels.first / kPanelWidth * block.panel_bytes;

  for (int group = 0; group < layer.groups; ++group) {
    block.group_offset = group * group_bytes;
    if constexpr (Arithmetic::kDepth == 4) {
      if (layer.weight_excess != 0) sum_windows(block);
    }
    const int end = std::min(channels.end, (group + 1) * group_outputs);
    for (int channel = std::max(channels.first, group * group_outputs); channel < end;) {
      const int channels_done = multiply_some<Arithmetic>(block, weights, channel, end - channel);
      channel += channels_done;
      weights += ceil_div(channels_done, kPanelWidth) * block.panel_bytes;
    }
  }
  block.place = block.place + block.pixels;
  block.pixels = 0;
}

// Copies `count` rows from row `first` on, with their padding.
template <class Arithmetic>
void stage_rows(const ConvLayer& layer, const Band& band, int first, int count) {
  const PaddedRow padded(layer);
  const size_t pixel_bytes = static_cast<size_t>(layer.in_channels) * (4 / Arithmetic::kDepth);
  const size_t elements = padded.inside * layer.in_channels;
  using Copier = typename Arithmetic::Stager;
  const Copier stager(layer.input_code);
  const auto padding = stager.padding();
  std::byte* to = band.scratch;
  for (int row = first; row < first + count; ++row) {
    if (!layer.y.is_inside(row)) {
      to = fill(Copier::kTag, padding, to, layer.padded_width * pixel_bytes);
      continue;
    }
    to = fill(Copier::kTag, padding, to, padded.before * pixel_bytes);
    const std::byte* from = band.input[row];
    for_vectors<Copier::kStep>(elements, [&](size_t index, auto lanes) THIMBLE_LAMBDA {
      store(Copier::kTag, stager(from + index * Arithmetic::kElementSize, lanes),
            to + index * (4 / Arithmetic::kDepth));
    });
    to = fill(Copier::kTag, padding, to + padded.inside * pixel_bytes, padded.after * pixel_bytes);
  }
}

template <class Arithmetic>
void convolve(const ConvLayer& layer, const Band& band) {
  constexpr size_t kPixels = kTilePixels<Arithmetic>;
  const size_t most_tiles = layer.block_tiles;
  const Sweep& y = layer.y;
  const size_t pixel_bytes = static_cast<size_t>(layer.in_channels) * (4 / Arithmetic::kDepth);
  const size_t window_step = pixel_bytes * layer.x.stride;
  Block block;
  block.layer = &layer;
  block.panel_bytes = layer.segments.size() * layer.segment_words * kPanelRowBytes;
  block.place = place_of(layer, band, Arithmetic::kElementSize);
  block.pixels = 0;

  for (int first = band.rows.first, rows = 0; first < band.rows.end; first += rows) {
    rows = band.rows.end - first;
    if (layer.staged_rows != 0) {
      rows = std::min(rows, layer.staged_rows);
      stage_rows<Arithmetic>(layer, band, y.position(first), (rows - 1) * y.stride + y.extent());
    }
    // Even blocks, so that the last is not a few pixels that read all the weights again.
    const size_t tiles = ceil_div(static_cast<size_t>(rows) * layer.x.output, kPixels);
    const auto block_pixels =
        static_cast<int>(kPixels * (tiles <= most_tiles ? tiles : ceil_div(tiles, ceil_div(tiles, most_tiles))));
    for (int row = 0; row < rows; ++row) {
      const std::byte* window =
          layer.staged_rows != 0 ? band.scratch + static_cast<size_t>(row) * y.stride * layer.padded_width * pixel_bytes
                                 : band.input[y.position(first + row)];
      for (int left = layer.x.output; left > 0;) {
        const int count = std::min(left, block_pixels - block.pixels);
        const std::byte** windows = block.windows + block.pixels;
        THIMBLE_KEEP_LOOP
        for (int index = 0; index < count; ++index, window += window_step) windows[index] = window;
        left -= count;
        block.pixels += count;
        if (block.pixels == block_pixels) multiply_block<Arithmetic>(block, band.channels);
      }
    }
    if (block.pixels > 0) multiply_block<Arithmetic>(block, band.channels);
  }
}

}  // namespace
}  // namespace thimble::cpu::THIMBLE_ISA
