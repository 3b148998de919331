// Fft(x [..., M], length?): the discrete Fourier transform of `length` points along the last axis, which is first cut
// or padded with zeros to what that needs. Complex numbers are complex64. An inverse divides by the length.
#pragma once

#include "ops/op.h"

namespace thimble {

enum class FftKind : int32_t {
  kForward,      // complex to complex; the length is M by default
  kInverse,      // likewise
  kRealForward,  // real to the first length / 2 + 1 complex values
  kRealInverse,  // the reverse; the length is 2 * (M - 1) by default
  kCount
};

struct FftAttrs {
  FftKind kind = FftKind::kForward;
};

Status read_fft_length(const Node& node, int64_t& length);

struct Complex {
  double real = 0;
  double imag = 0;

  // The point on the unit circle at this fraction of a turn.
  static Complex turn(double fraction);

  Complex conjugate() const { return {real, -imag}; }
  Complex operator+(Complex other) const { return {real + other.real, imag + other.imag}; }
  Complex operator-(Complex other) const { return {real - other.real, imag - other.imag}; }
  Complex operator*(double factor) const { return {real * factor, imag * factor}; }
  Complex operator*(Complex other) const {
    return {real * other.real - imag * other.imag, real * other.imag + imag * other.real};
  }
};

// The forward transform of any one length, in O(n log n).
class FourierTransform {
 public:
  Status prepare(size_t length, Pool& memory);
  // Fill the first `length` of these, run, and find the result in their place.
  Complex* values() const { return values_; }
  void run();

 private:
  void run_power_of_two();

  size_t length_ = 0;
  size_t padded_ = 1;  // a power of two
  Complex* values_ = nullptr;
  Complex* spare_ = nullptr;
  Complex* twiddles_ = nullptr;
  // Any other length becomes a convolution with a chirp (Bluestein's method).
  Complex* chirp_ = nullptr;
  Complex* chirp_spectrum_ = nullptr;
};

}  // namespace thimble
