// Finds where a max pool's winners are, and puts values back there.
#include <cmath>

#include "backends/cpu/image_layers.h"
#include "backends/cpu/kernels/vector.h"

namespace thimble::cpu::THIMBLE_ISA {

void pool_taps(const Layer& layer, const Band& band) {
  const Sweep y = layer.y;
  const Sweep x = layer.x;
  const size_t channels = layer.in_channels;
  auto* output = reinterpret_cast<float*>(band.output);
  for (int row = band.rows.first; row < band.rows.end; ++row) {
    const Range down = {y.first_tap(row), y.end_tap(row)};
    for (int column = 0; column < x.output; ++column, output += channels) {
      const bool is_inside = x.position(column) >= 0 && x.position(column) + x.extent() <= x.input;
      const Range across = is_inside ? Range{0, x.taps} : Range{x.first_tap(column), x.end_tap(column)};
      for_vectors(channels, [&](size_t channel, auto lanes) THIMBLE_LAMBDA {
        Floats best = splat(-INFINITY);
        Floats winners = splat(0);
        for (int tap_y = down.first; tap_y < down.end; ++tap_y) {
          const float* line = reinterpret_cast<const float*>(band.input[y.position(row, tap_y)]) + channel;
          THIMBLE_KEEP_LOOP
          for (int tap_x = across.first; tap_x < across.end; ++tap_x) {
            const Floats values = load(kFloats, line + x.position(column, tap_x) * channels, lanes);
            const auto wins = hn::Gt(values, best);
            best = hn::IfThenElse(wins, values, best);
            winners = hn::IfThenElse(wins, splat(static_cast<float>(int64_t{tap_y} * x.taps + tap_x)), winners);
          }
        }
        store(kFloats, winners, output + channel, lanes);
      });
    }
  }
}

bool unpool_row(const Layer& layer, const float* values, const float* taps, float* output) {
  const int height = layer.y.taps;
  const int width = layer.x.taps;
  const size_t channels = layer.in_channels;
  const size_t row_step = channels * layer.x.output;
  const Floats window = splat(static_cast<float>(height * width));
  auto are_inside = hn::Eq(window, window);
  for (int column = 0; column < layer.x.input;
       ++column, values += channels, taps += channels, output += width * channels) {
    for_vectors(channels, [&](size_t channel, auto lanes) THIMBLE_LAMBDA {
      const Floats value = load(kFloats, values + channel, lanes);
      const Floats given = load(kFloats, taps + channel, lanes);
      are_inside = hn::And(are_inside, hn::And(hn::Ge(given, splat(0)), hn::Lt(given, window)));
      const Ints named = hn::ConvertTo(kInts, given);
      for (int tap_y = 0; tap_y < height; ++tap_y) {
        THIMBLE_KEEP_LOOP
        for (int tap_x = 0; tap_x < width; ++tap_x) {
          const auto is_named = hn::RebindMask(kFloats, hn::Eq(named, hn::Set(kInts, tap_y * width + tap_x)));
          store(kFloats, hn::IfThenElseZero(is_named, value), output + tap_y * row_step + tap_x * channels + channel,
                lanes);
        }
      }
    });
  }
  return hn::AllTrue(kFloats, are_inside);
}

}  // namespace thimble::cpu::THIMBLE_ISA
