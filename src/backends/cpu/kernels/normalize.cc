// Layer, RMS, instance and group norms in float. Variances are of distances from the mean, so none cancels.
#include "backends/cpu/kernels/vector.h"
#include "backends/cpu/norm_kernels.h"

namespace thimble::cpu::THIMBLE_ISA {
namespace {

// Sums of this many vectors go on at once, as each must wait for its last addition.
constexpr size_t kChains = 4;

// Adds up term(vector) over `count` vectors that are `step` apart.
template <class Lanes, class Term>
THIMBLE_INLINE Floats add_up(const float* from, size_t count, size_t step, Lanes lanes, const Term& term) {
  Floats sums[kChains] = {splat(0), splat(0), splat(0), splat(0)};
  THIMBLE_KEEP_LOOP
  for (; count >= kChains; count -= kChains, from += kChains * step) {
    THIMBLE_UNROLL
    for (size_t chain = 0; chain < kChains; ++chain)
      sums[chain] = term(load(kFloats, from + chain * step, lanes), sums[chain]);
  }
  THIMBLE_KEEP_LOOP
  for (; count > 0; --count, from += step) sums[0] = term(load(kFloats, from, lanes), sums[0]);
  return hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3]));
}

struct Sum {
  THIMBLE_INLINE Floats operator()(Floats x, Floats sums) const { return hn::Add(x, sums); }
};

struct Spread {
  THIMBLE_INLINE Floats operator()(Floats x, Floats sums) const {
    return hn::MulAdd(hn::Sub(x, mean), hn::Sub(x, mean), sums);
  }
  Floats mean;
};

template <class Term>
THIMBLE_INLINE float row_mean(const float* row, size_t channels, const Term& term) {
  Floats sums = add_up(row, channels / kLanes, kLanes, Whole(), term);
  if (const size_t spare = channels % kLanes; spare != 0) {
    sums = hn::IfThenElse(hn::FirstN(kFloats, spare), term(load(kFloats, row + channels - spare, spare), sums), sums);
  }
  return hn::ReduceSum(kFloats, sums) / static_cast<float>(channels);
}

// `standard(x, channel)` gives what the scale and bias apply to.
template <class Standard>
THIMBLE_INLINE void write_row(const NormRows& rows, size_t row, const Clamper& clamp, const Standard& standard) {
  const float* input = rows.input + row * rows.channels;
  float* output = rows.output + row * rows.channels;
  for_vectors(rows.channels, [&, scale = rows.scale, bias = rows.bias](size_t at, auto lanes) THIMBLE_LAMBDA {
    const Floats x = standard(load(kFloats, input + at, lanes), at);
    store(kFloats, clamp(hn::MulAdd(x, load(kFloats, scale + at, lanes), load(kFloats, bias + at, lanes))), output + at,
          lanes);
  });
}

}  // namespace

void normalize_rows(const NormRows& rows) {
  // Each pass is made over several rows, since the next must wait for its result.
  constexpr size_t kRows = 8;
  const Clamper clamp(rows.bounds);
  for (size_t first = 0; first < rows.count; first += kRows) {
    const size_t count = std::min(kRows, rows.count - first);
    const auto row = [&](size_t index) { return rows.input + (first + index) * rows.channels; };
    float means[kRows] = {};
    float factors[kRows];
    THIMBLE_KEEP_LOOP
    for (size_t index = 0; index < count && rows.is_centered; ++index)
      means[index] = row_mean(row(index), rows.channels, Sum());
    THIMBLE_KEEP_LOOP
    for (size_t index = 0; index < count; ++index) {
      factors[index] =
          1 / __builtin_sqrtf(row_mean(row(index), rows.channels, Spread{splat(means[index])}) + rows.epsilon);
    }
    THIMBLE_KEEP_LOOP
    for (size_t index = 0; index < count; ++index) {
      write_row(rows, first + index, clamp,
                [mean = splat(means[index]), factor = splat(factors[index])](Floats x, size_t /*at*/)
                    THIMBLE_LAMBDA { return hn::Mul(hn::Sub(x, mean), factor); });
    }
  }
}

void measure_channels(const NormRows& rows, float* means, float* squares) {
  const Floats count = splat(static_cast<float>(rows.count));
  for_vectors(rows.channels, [&](size_t at, auto lanes) THIMBLE_LAMBDA {
    const Floats mean = divide(add_up(rows.input + at, rows.count, rows.channels, lanes, Sum()), count);
    store(kFloats, mean, means + at);
    store(kFloats, add_up(rows.input + at, rows.count, rows.channels, lanes, Spread{mean}), squares + at);
  });
}

void normalize_channels(const NormRows& rows, const float* means) {
  const Clamper clamp(rows.bounds);
  for (size_t row = 0; row < rows.count; ++row) {
    write_row(rows, row, clamp,
              [=](Floats x, size_t at) THIMBLE_LAMBDA { return hn::Sub(x, load(kFloats, means + at)); });
  }
}

}  // namespace thimble::cpu::THIMBLE_ISA
