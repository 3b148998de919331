#include "ops/fft.h"

#include <bit>
#include <numbers>

#include "ops/checks.h"

namespace thimble {
namespace {

// Keeps the padded length and its tables within 32 bits.
constexpr int64_t kMaxLength = int64_t{1} << 27;

// Zero past the end of the row.
Complex load_point(const Tensor& x, int64_t row, int64_t index) {
  if (index >= x.shape.back()) return {};
  const int64_t at = row * x.shape.back() + index;
  if (x.type != DType::kComplex64) return {load_real(x, at), 0};
  return {x.as<float>()[2 * at], x.as<float>()[2 * at + 1]};
}

void store_point(const Tensor& output, int64_t at, Complex value) {
  if (output.type != DType::kComplex64) return store_real(output, at, value.real);
  output.as<float>()[2 * at] = static_cast<float>(value.real);
  output.as<float>()[2 * at + 1] = static_cast<float>(value.imag);
}

// An inverse is the conjugate of the transform of the conjugate.
void transform_row(const Node& node, FourierTransform& transform, int64_t length, int64_t row) {
  const FftKind kind = node.attrs<FftAttrs>().kind;
  const bool is_inverse = kind == FftKind::kInverse || kind == FftKind::kRealInverse;
  for (int64_t i = 0; i < length; ++i) {
    const bool is_mirrored = kind == FftKind::kRealInverse && i > length / 2;
    const Complex point = load_point(node.input(0), row, is_mirrored ? length - i : i);
    transform.values()[i] = is_inverse && !is_mirrored ? point.conjugate() : point;
  }
  transform.run();
  const int64_t width = node.output().shape.back();
  const double scale = 1 / static_cast<double>(length);
  for (int64_t i = 0; i < width; ++i) {
    const Complex point = transform.values()[i];
    store_point(node.output(), row * width + i, is_inverse ? point.conjugate() * scale : point);
  }
}

// Real input of even length goes as half as many complex points, whose transform is then untangled.
void transform_packed_row(const Node& node, FourierTransform& transform, int64_t half, Complex step, int64_t row) {
  const Tensor& x = node.input(0);
  for (int64_t i = 0; i < half; ++i) {
    transform.values()[i] = {load_point(x, row, 2 * i).real, load_point(x, row, 2 * i + 1).real};
  }
  transform.run();
  Complex twiddle = {0, -1};
  for (int64_t i = 0; i <= half; ++i, twiddle = twiddle * step) {
    const Complex point = transform.values()[i == half ? 0 : i];
    const Complex mirror = transform.values()[i == 0 ? 0 : half - i].conjugate();
    store_point(node.output(), row * (half + 1) + i, (point + mirror + (point - mirror) * twiddle) * 0.5);
  }
}

}  // namespace

Status read_fft_length(const Node& node, int64_t& length) {
  const int64_t given = node.input(0).shape.back();
  length = node.attrs<FftAttrs>().kind == FftKind::kRealInverse ? 2 * (given - 1) : given;
  if (const Tensor* asked = node.optional_input(1)) THIMBLE_TRY(read_int(*asked, "the length", length));
  THIMBLE_REQUIRE(length >= 0 && length <= kMaxLength, "a length of {} is negative or past {}", length, kMaxLength);
  return {};
}

Complex Complex::turn(double fraction) {
  return {std::cos(2 * std::numbers::pi * fraction), std::sin(2 * std::numbers::pi * fraction)};
}

Status FourierTransform::prepare(size_t length, Pool& memory) {
  length_ = length;
  padded_ = std::has_single_bit(length) ? length : std::bit_ceil(2 * length);
  for (Complex** table : {&values_, &spare_, &twiddles_}) THIMBLE_TRY(memory.make(*table, padded_));
  twiddles_[0] = {1, 0};
  for (size_t known = 1; known < padded_ / 2; known *= 2) {
    const Complex step = Complex::turn(-static_cast<double>(known) / static_cast<double>(padded_));
    for (size_t i = 0; i < known; ++i) twiddles_[known + i] = twiddles_[i] * step;
  }
  if (padded_ == length) return {};

  THIMBLE_TRY(memory.make(chirp_, length));
  for (size_t i = 0; i < length; ++i) {
    const uint64_t phase = uint64_t{i} * i % (2 * length);
    chirp_[i] = Complex::turn(-static_cast<double>(phase) / static_cast<double>(2 * length));
    values_[i] = values_[(padded_ - i) % padded_] = chirp_[i].conjugate() * (1 / static_cast<double>(padded_));
  }
  run_power_of_two();
  chirp_spectrum_ = values_;
  return memory.make(values_, padded_);
}

void FourierTransform::run() {
  if (padded_ == length_) return run_power_of_two();
  for (size_t i = 0; i < padded_; ++i) values_[i] = i < length_ ? values_[i] * chirp_[i] : Complex();
  run_power_of_two();
  for (size_t i = 0; i < padded_; ++i) values_[i] = (values_[i] * chirp_spectrum_[i]).conjugate();
  run_power_of_two();
  for (size_t i = 0; i < length_; ++i) values_[i] = values_[i].conjugate() * chirp_[i];
}

// Stockham's arrangement, which reads and writes in order and needs no bit reversal.
void FourierTransform::run_power_of_two() {
  const size_t half = padded_ / 2;
  for (size_t span = 1; span <= half; span *= 2, std::swap(values_, spare_)) {
    for (size_t start = 0; start < half; start += span) {
      const Complex twiddle = twiddles_[start];
      const Complex* from = values_ + start;
      Complex* to = spare_ + 2 * start;
      for (size_t i = 0; i < span; ++i) {
        const Complex a = from[i];
        const Complex b = from[i + half];
        to[i] = a + b;
        to[i + span] = (a - b) * twiddle;
      }
    }
  }
}

Status infer_fft(const Node& node) {
  const FftKind kind = node.attrs<FftAttrs>().kind;
  const Tensor& x = node.input(0);
  Tensor& output = node.output();
  THIMBLE_TRY(require_known(kind));
  THIMBLE_REQUIRE((kind == FftKind::kRealForward ? is_real(x.type) : x.type == DType::kComplex64) &&
                      (kind == FftKind::kRealInverse ? is_real(output.type) : output.type == DType::kComplex64),
                  "this transform does not take {} to {}", x.type, output.type);
  THIMBLE_REQUIRE(x.rank() > 0, "the input must not be a scalar");
  int64_t length = 0;
  THIMBLE_TRY(read_fft_length(node, length));
  output.shape = x.shape;
  output.shape[x.rank() - 1] = kind == FftKind::kRealForward && length > 0 ? length / 2 + 1 : length;
  return {};
}

Status evaluate_fft(const Node& node, Workspace& workspace) {
  int64_t length = 0;
  THIMBLE_TRY(read_fft_length(node, length));
  if (length == 0) return {};
  const bool is_packed = node.attrs<FftAttrs>().kind == FftKind::kRealForward && length % 2 == 0;
  FourierTransform transform;
  THIMBLE_TRY(transform.prepare(static_cast<size_t>(is_packed ? length / 2 : length), workspace.scratch));
  const Complex step = Complex::turn(-1 / static_cast<double>(length));
  for (int64_t row = 0; row < node.output().shape.product(0, node.output().rank() - 1); ++row) {
    if (is_packed) {
      transform_packed_row(node, transform, length / 2, step, row);
    } else {
      transform_row(node, transform, length, row);
    }
  }
  return {};
}

}  // namespace thimble
