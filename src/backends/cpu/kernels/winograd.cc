// The transforms of Winograd's F(4x4, 3x3).
#include "backends/cpu/kernels/arithmetic.h"

namespace thimble::cpu::THIMBLE_ISA {
namespace {

constexpr int kInputs = WinogradLayer::kInputs;
constexpr int kOutputs = WinogradLayer::kOutputs;

constexpr float kNear = WinogradLayer::kNear;
constexpr float kFar = WinogradLayer::kFar;

// read(i) gives input i of a line, and write(i, value) takes point i.
template <class Read, class Write>
THIMBLE_INLINE void to_points(const Read& read, const Write& write) {
  const Floats d[] = {read(0), read(1), read(2), read(3), read(4), read(5)};
  const auto less = [](Floats from, float factor, Floats value)
                        THIMBLE_LAMBDA { return hn::NegMulAdd(splat(factor), value, from); };
  const Floats near_even = less(d[4], kFar * kFar, d[2]);
  const Floats near_odd = less(d[3], kFar * kFar, d[1]);
  const Floats far_even = less(d[4], kNear * kNear, d[2]);
  const Floats far_odd = less(d[3], kNear * kNear, d[1]);
  write(0, less(near_even, kNear * kNear, less(d[2], kFar * kFar, d[0])));
  write(1, hn::MulAdd(splat(kNear), near_odd, near_even));
  write(2, less(near_even, kNear, near_odd));
  write(3, hn::MulAdd(splat(kFar), far_odd, far_even));
  write(4, less(far_even, kFar, far_odd));
  write(5, less(less(d[5], kFar * kFar, d[3]), kNear * kNear, near_odd));
}

template <class Read, class Write>
THIMBLE_INLINE void from_points(const Read& read, const Write& write) {
  const Floats m[] = {read(0), read(1), read(2), read(3), read(4), read(5)};
  const Floats near_sum = hn::Add(m[1], m[2]);
  const Floats near_difference = hn::Sub(m[1], m[2]);
  const Floats far_sum = hn::Add(m[3], m[4]);
  const Floats far_difference = hn::Sub(m[3], m[4]);
  write(0, hn::Add(hn::Add(m[0], near_sum), far_sum));
  write(1, hn::MulAdd(splat(kFar), far_difference, hn::Mul(splat(kNear), near_difference)));
  write(2, hn::MulAdd(splat(kFar * kFar), far_sum, hn::Mul(splat(kNear * kNear), near_sum)));
  write(3, hn::MulAdd(splat(kFar * kFar * kFar), far_difference,
                      hn::MulAdd(splat(kNear * kNear * kNear), near_difference, m[5])));
}

// The first output of a tile.
struct Corner {
  int row;
  int column;
};

void transform_input(const WinogradLayer& layer, const Band& band, Corner corner, float* points) {
  const size_t channels = layer.in_channels;
  const size_t point_step = layer.product.group_inputs;
  const int top = layer.y.position(corner.row);
  const int left = layer.x.position(corner.column);
  const int first_inside = std::max(0, -left);
  const int end_inside = std::min(kInputs, layer.x.input - left);
  for_vectors(channels, [&](size_t channel, auto lanes) THIMBLE_LAMBDA {
    Floats half_done[kInputs][kInputs];
    THIMBLE_KEEP_LOOP
    for (int row = 0; row < kInputs; ++row) {
      if (!layer.y.is_inside(top + row)) {
        for (Floats& value : half_done[row]) value = splat(0);
        continue;
      }
      const float* line = reinterpret_cast<const float*>(band.input[top + row]) + channel;
      to_points(
          [&](int column) THIMBLE_LAMBDA {
            return column >= first_inside && column < end_inside
                       ? load(kFloats, line + (left + column) * channels, lanes)
                       : splat(0);
          },
          [&](int point, Floats value) THIMBLE_LAMBDA { half_done[row][point] = value; });
    }
    THIMBLE_KEEP_LOOP
    for (int column = 0; column < kInputs; ++column) {
      to_points([&](int row) THIMBLE_LAMBDA { return half_done[row][column]; },
                [&](int point, Floats value) THIMBLE_LAMBDA {
                  store(kFloats, value, points + (point * kInputs + column) * point_step + channel);
                });
    }
  });
}

void transform_output(const WinogradLayer& layer, const float* points, const Place& place, int rows, int columns,
                      Range channels) {
  const size_t point_step = layer.product.group_outputs;
  THIMBLE_KEEP_LOOP
  for (int channel = channels.first; channel < channels.end; channel += kLanes) {
    Floats half_done[kOutputs][kInputs];
    THIMBLE_KEEP_LOOP
    for (int column = 0; column < kInputs; ++column) {
      from_points(
          [&](int point)
              THIMBLE_LAMBDA { return load(kFloats, points + (point * kInputs + column) * point_step + channel); },
          [&](int row, Floats value) THIMBLE_LAMBDA { half_done[row][column] = value; });
    }
    const Floats bias = load(kFloats, static_cast<const float*>(layer.epilogue.bias) + channel);
    THIMBLE_KEEP_LOOP
    for (int row = 0; row < rows; ++row) {
      Floats sums[1][kOutputs];
      from_points([&](int point) THIMBLE_LAMBDA { return half_done[row][point]; },
                  [&](int column, Floats value) THIMBLE_LAMBDA { sums[0][column] = hn::Add(value, bias); });
      finish_tile<FloatArithmetic>(sums, layer.epilogue, place + static_cast<size_t>(row) * layer.x.output, columns,
                                   channel, std::min(kLanes, channels.end - channel));
    }
  }
}

}  // namespace

void winograd_f32(const Layer& base, const Band& band) {
  const auto& layer = static_cast<const WinogradLayer&>(base);
  const int width = layer.x.output;
  const Place place = place_of(layer, band, sizeof(float));
  ConvLayer product = layer.product;
  auto* inputs = reinterpret_cast<float*>(band.scratch);
  float* sums = inputs + static_cast<size_t>(product.x.input) * product.in_channels;
  const auto after = [&](Corner corner) {
    return corner.column + kOutputs < width ? Corner{corner.row, corner.column + kOutputs}
                                            : Corner{corner.row + kOutputs, 0};
  };

  for (Corner first = {band.rows.first, 0}; first.row < band.rows.end;) {
    size_t tiles = 0;
    for (Corner corner = first; corner.row < band.rows.end && tiles < static_cast<size_t>(product.x.input);
         corner = after(corner)) {
      transform_input(layer, band, corner, inputs + tiles++ * product.in_channels);
    }
    product.x.output = static_cast<int>(tiles);
    const auto multiply = [&](Range columns) {
      conv_f32(product, {{band.scratch, 0, 0, 1}, reinterpret_cast<std::byte*>(sums), 0, {0, 1}, columns, nullptr});
    };
    if (band.channels.size() == layer.out_channels) {
      multiply({0, product.out_channels});
    } else {
      for (int start = 0; start < WinogradLayer::kPoints * product.group_outputs; start += product.group_outputs) {
        multiply({start + band.channels.first, start + round_up(band.channels.end, kChannelGranule)});
      }
    }
    for (size_t tile = 0; tile < tiles; ++tile, first = after(first)) {
      transform_output(layer, sums + tile * product.out_channels,
                       place + (static_cast<size_t>(first.row - band.rows.first) * width + first.column),
                       std::min(kOutputs, band.rows.end - first.row), std::min(kOutputs, width - first.column),
                       band.channels);
    }
  }
}

}  // namespace thimble::cpu::THIMBLE_ISA
