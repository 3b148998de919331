// The Fourier transform of a vector's worth of rows at once, in Stockham's arrangement.
#include "backends/cpu/fft_kernels.h"
#include "backends/cpu/kernels/vector.h"

namespace thimble::cpu::THIMBLE_ISA {
namespace {

// Doubles, as in the reference kernel, so that a faint frequency is not lost in a strong one's rounding. Highway has no
// vectors of them on 32-bit Arm.
using Doubles = double __attribute__((vector_size(sizeof(Floats))));
constexpr int kRows = kLanes / 2;

// The same point of several rows.
struct Points {
  Doubles real;
  Doubles imag;

  Points operator+(const Points& other) const { return {real + other.real, imag + other.imag}; }
  Points operator-(const Points& other) const { return {real - other.real, imag - other.imag}; }
  Points operator*(const Complex& root) const {
    return {real * root.real - imag * root.imag, real * root.imag + imag * root.real};
  }
};

// Takes one factor out of the length that is left. `span` is the product of those before.
void run_stage(const FftPlan& plan, int factor, int span, const Points* from, Points* to) {
  const int part = plan.length / factor;
  for (int start = 0; start < part; start += span, from += span, to += factor * span) {
    if (factor == 2) {
      const Complex twiddle = plan.roots[start];
      THIMBLE_KEEP_LOOP
      for (int i = 0; i < span; ++i) {
        const Points a = from[i];
        const Points b = from[i + part];
        to[i] = a + b;
        to[i + span] = (a - b) * twiddle;
      }
      continue;
    }
    for (int i = 0; i < span; ++i) {
      for (int out = 0; out < factor; ++out) {
        Points sum = from[i];
        THIMBLE_KEEP_LOOP
        for (int in = 1, turn = out; in < factor; ++in, turn += turn + out < factor ? out : out - factor) {
          sum = sum + from[i + in * part] * plan.roots[static_cast<size_t>(turn) * part];
        }
        to[i + out * span] = sum * plan.roots[static_cast<size_t>(start) * out];
      }
    }
  }
}

// An inverse is the transform with the real and imaginary parts exchanged, on the way in and out.
struct Parts {
  Parts(const FftPlan& plan, Points* points, int lane) {
    const bool is_inverse = plan.kind == FftKind::kInverse || plan.kind == FftKind::kRealInverse;
    real = reinterpret_cast<double*>(points) + lane + (is_inverse ? kRows : 0);
    imag = reinterpret_cast<double*>(points) + lane + (is_inverse ? 0 : kRows);
    scale = is_inverse ? 1 / static_cast<double>(plan.length) : 1;
  }

  static constexpr size_t kStep = 2 * size_t{kRows};
  double* real;
  double* imag;
  double scale;
};

void read_row(const FftPlan& plan, const float* row, const Parts& to) {
  const size_t length = plan.length;
  const bool is_half = plan.kind == FftKind::kRealInverse;
  const size_t count = std::min<size_t>(plan.in_width, is_half ? length / 2 + 1 : length);
  if (plan.kind == FftKind::kRealForward) {
    for (size_t i = 0; i < count; ++i) to.real[i * Parts::kStep] = row[i];
    return;
  }
  for (size_t i = 0; i < count; ++i) {
    to.real[i * Parts::kStep] = row[2 * i];
    to.imag[i * Parts::kStep] = row[2 * i + 1];
  }
  for (size_t i = 1; is_half && i < count && 2 * i < length; ++i) {
    to.real[(length - i) * Parts::kStep] = row[2 * i];
    to.imag[(length - i) * Parts::kStep] = -row[2 * i + 1];
  }
}

void write_row(const FftPlan& plan, const Parts& from, float* row) {
  const bool is_complex = plan.kind != FftKind::kRealInverse;
  THIMBLE_KEEP_LOOP
  for (size_t at = 0; at < plan.out_width * Parts::kStep; at += Parts::kStep) {
    *row++ = static_cast<float>(from.real[at] * from.scale);
    if (is_complex) *row++ = static_cast<float>(from.imag[at] * from.scale);
  }
}

}  // namespace

void fft_f32(const FftPlan& plan, const float* input, float* output, Range rows, std::byte* scratch) {
  const size_t in_step = static_cast<size_t>(plan.in_width) * (plan.kind == FftKind::kRealForward ? 1 : 2);
  const size_t out_step = static_cast<size_t>(plan.out_width) * (plan.kind == FftKind::kRealInverse ? 1 : 2);
  for (int first = rows.first; first < rows.end; first += kRows) {
    const int lanes = std::min(kRows, rows.end - first);
    auto* points = reinterpret_cast<Points*>(scratch);
    Points* spare = points + plan.length;
    __builtin_memset(scratch, 0, plan.length * sizeof(Points));
    for (int lane = 0; lane < lanes; ++lane) read_row(plan, input + (first + lane) * in_step, {plan, points, lane});
    for (int span = 1, factor = 2; span < plan.length; span *= factor, std::swap(points, spare)) {
      while (plan.length / span % factor != 0) ++factor;
      run_stage(plan, factor, span, points, spare);
    }
    for (int lane = 0; lane < lanes; ++lane) write_row(plan, {plan, points, lane}, output + (first + lane) * out_step);
  }
}

}  // namespace thimble::cpu::THIMBLE_ISA
