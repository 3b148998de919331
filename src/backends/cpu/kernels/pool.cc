// Pooling: down the window's rows, then across its columns.
#include <cmath>

#include "backends/cpu/image_layers.h"
#include "backends/cpu/kernels/vector.h"

namespace thimble::cpu::THIMBLE_ISA {
namespace {

template <bool kIsMax>
struct FloatPooling {
  using Element = float;
  static constexpr auto kTag = kFloats;

  explicit FloatPooling(const PoolLayer& pool)
      : layer(pool), clamp(pool.bounds), sign(splat(pool.kind == PoolLayer::Kind::kMin ? -0.0F : 0)) {}

  static Floats identity() { return splat(kIsMax ? -INFINITY : 0); }
  static Floats combine(Floats a, Floats b) { return kIsMax ? maximum(a, b) : hn::Add(a, b); }
  template <class Lanes>
  Floats read(const float* from, Lanes lanes) const {
    return kIsMax ? hn::Xor(load(kFloats, from, lanes), sign) : load(kFloats, from, lanes);
  }
  float multiplier(int64_t count) const {
    if (layer.kind == PoolLayer::Kind::kMin) return -1;
    return layer.kind == PoolLayer::Kind::kAverage ? 1 / static_cast<float>(count) : 1;
  }
  template <class Lanes>
  void write(Floats value, float* to, Lanes lanes) const {
    store(kFloats, clamp(value), to, lanes);
  }

  const PoolLayer& layer;
  Clamper clamp;
  Floats sign;  // a minimum is the negated maximum of the negated values
};

template <bool kIsMax>
struct BytePooling {
  using Element = uint8_t;
  static constexpr auto kTag = kInts;

  explicit BytePooling(const PoolLayer& pool) : layer(pool), clamp(pool.bounds), reader(pool.input_code) {}

  static Ints identity() { return hn::Set(kInts, kIsMax ? INT32_MIN : 0); }
  static Ints combine(Ints a, Ints b) { return kIsMax ? hn::Max(a, b) : hn::Add(a, b); }
  template <class Lanes>
  Ints read(const uint8_t* from, Lanes lanes) const {
    return reader.ints(from, lanes);
  }
  // As average_multiplier.
  float multiplier(int64_t count) const {
    return kIsMax ? 1 : layer.input_scale / (layer.output_scale * static_cast<float>(std::max<int64_t>(count, 1)));
  }
  template <class Lanes>
  void write(Floats steps, uint8_t* to, Lanes lanes) const {
    store_low_bytes(clamp.requantize(steps), to, lanes);
  }

  const PoolLayer& layer;
  Clamper clamp;
  ByteReader reader;
};

THIMBLE_INLINE Floats to_floats(Floats values) { return values; }
THIMBLE_INLINE Floats to_floats(Ints values) { return hn::ConvertTo(kFloats, values); }

// Up to this many rows go into the scratch at once.
constexpr int kRowsPerPass = 4;

template <class Pooling, class Number>
void combine_rows(const Pooling& pooling, const Band& band, int out, Number* combined) {
  using Element = typename Pooling::Element;
  const PoolLayer& layer = pooling.layer;
  const size_t elements = static_cast<size_t>(layer.x.input) * layer.in_channels;
  const int first = layer.y.first_tap(out);
  const int end = layer.y.end_tap(out);
  int tap = first;
  do {
    const int count = std::min(kRowsPerPass, end - tap);
    const Element* rows[kRowsPerPass] = {};
    for (int index = 0; index < count; ++index) {
      rows[index] = reinterpret_cast<const Element*>(band.input[layer.y.position(out, tap + index)]);
    }
    for_vectors(elements, [&, is_first = tap == first](size_t at, auto lanes) THIMBLE_LAMBDA {
      auto value = is_first ? Pooling::identity() : load(Pooling::kTag, combined + at);
      THIMBLE_UNROLL
      for (int index = 0; index < kRowsPerPass; ++index) {
        if (index < count) value = Pooling::combine(value, pooling.read(rows[index] + at, lanes));
      }
      store(Pooling::kTag, value, combined + at);
    });
    tap += kRowsPerPass;
  } while (tap < end);
}

// With one channel, a window's columns fill a vector. The result is in the first lane.
template <class Pooling, class Number>
auto combine_adjacent(const Number* numbers, size_t count) {
  constexpr auto kTag = Pooling::kTag;
  auto value = Pooling::identity();
  for (size_t at = 0; at < count; at += kLanes) {
    value = Pooling::combine(value, hn::IfThenElse(hn::FirstN(kTag, std::min<size_t>(count - at, kLanes)),
                                                   load(kTag, numbers + at), Pooling::identity()));
  }
  Number lanes[2 * kLanes] = {};
  for (int half = kLanes / 2; half > 0; half /= 2) {
    store(kTag, value, lanes);
    value = Pooling::combine(value, load(kTag, lanes + half));
  }
  return value;
}

// For sums that could overflow a lane.
Floats sum_widely(const int32_t* numbers, size_t step, int count) {
  float sums[kLanes];
  THIMBLE_KEEP_LOOP
  for (int lane = 0; lane < kLanes; ++lane) {
    int64_t sum = 0;
    THIMBLE_KEEP_LOOP
    for (int index = 0; index < count; ++index) sum += numbers[index * step + lane];
    sums[lane] = static_cast<float>(sum);
  }
  return load(kFloats, sums);
}

template <class Pooling>
void pool(const PoolLayer& layer, const Band& band) {
  using Number = hn::TFromD<std::remove_const_t<decltype(Pooling::kTag)>>;
  const Pooling pooling(layer);
  const Sweep x = layer.x;
  const size_t channels = layer.in_channels;
  const size_t step = channels * x.dilation;
  auto* combined = reinterpret_cast<Number*>(band.scratch);
  auto* output = reinterpret_cast<typename Pooling::Element*>(band.output);
  for (int out = band.rows.first; out < band.rows.end; ++out) {
    combine_rows(pooling, band, out, combined);
    int64_t divisor = -1;
    Floats multiplier = splat(1);
    for (int column = 0; column < x.output; ++column, output += channels) {
      const bool is_inside = x.position(column) >= 0 && x.position(column) + x.extent() <= x.input;
      const int first = is_inside ? 0 : x.first_tap(column);
      const int count = is_inside ? x.taps : std::max(0, x.end_tap(column) - first);
      const Number* window = combined + (count > 0 ? x.position(column, first) * channels : 0);
      if (const int64_t taps = int64_t{layer.row_counts[out]} * layer.column_counts[column]; taps != divisor) {
        multiplier = splat(pooling.multiplier(divisor = taps));
      }
      for_vectors(channels, [&](size_t channel, auto lanes) THIMBLE_LAMBDA {
        if constexpr (std::is_same_v<Pooling, BytePooling<false>>) {
          if (divisor >= kMaxVectorSum) [[unlikely]] {
            return pooling.write(hn::Mul(sum_widely(window + channel, step, count), multiplier), output + channel,
                                 lanes);
          }
        }
        auto value = Pooling::identity();
        if (!std::is_same_v<decltype(lanes), Whole> && step == 1 && count >= kLanes) {
          value = combine_adjacent<Pooling>(window, count);
        } else {
          THIMBLE_KEEP_LOOP
          for (int tap = 0; tap < count; ++tap)
            value = Pooling::combine(value, load(Pooling::kTag, window + tap * step + channel));
        }
        pooling.write(hn::Mul(to_floats(value), multiplier), output + channel, lanes);
      });
    }
  }
}

template <template <bool> class Pooling>
void pool_either(const Layer& base, const Band& band) {
  const auto& layer = static_cast<const PoolLayer&>(base);
  layer.kind <= PoolLayer::Kind::kMin ? pool<Pooling<true>>(layer, band) : pool<Pooling<false>>(layer, band);
}

}  // namespace

void pool_f32(const Layer& layer, const Band& band) { pool_either<FloatPooling>(layer, band); }

void pool_q8(const Layer& layer, const Band& band) { pool_either<BytePooling>(layer, band); }

}  // namespace thimble::cpu::THIMBLE_ISA
