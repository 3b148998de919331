// Fft, and the lowerings on complex numbers.
#include "import/common/complex.h"
#include <complex>
#include <numbers>
#include "ops/cases.h"

namespace thimble::test {
namespace {

using std::numbers::pi;

// By the definition, on and to pairs.
Numbers slow_transform(const Numbers& pairs) {
  const size_t length = pairs.size() / 2;
  Numbers spectrum;
  for (size_t k = 0; k < length; ++k) {
    std::complex<double> sum;
    for (size_t i = 0; i < length; ++i) {
      sum += std::complex(pairs[2 * i], pairs[2 * i + 1]) *
             std::polar(1.0, -2 * pi * static_cast<double>(i * k) / static_cast<double>(length));
    }
    spectrum.insert(spectrum.end(), {sum.real(), sum.imag()});
  }
  return spectrum;
}

Call fft(FftKind kind) { return {Op::kFft, FftAttrs{kind}}; }

TEST_CASE("transforms of any length match the definition") {
  for (const int length : {1, 2, 3, 4, 6, 7, 16, 50, 128}) {
    INFO("length ", length);
    Numbers reals;
    Numbers pairs;
    Numbers real_pairs;
    for (int i = 0; i < length; ++i) {
      reals.push_back(i * i % 7 - 3);
      pairs.insert(pairs.end(), {reals.back(), i % 3 - 1.0});
      real_pairs.insert(real_pairs.end(), {reals.back(), 0});
    }
    const Data spectrum = complexes({length}, slow_transform(pairs));
    check_op(fft(FftKind::kForward), {complexes({length}, pairs)}, {spectrum}, 2e-5);
    check_op(fft(FftKind::kInverse), {spectrum}, {complexes({length}, pairs)}, 2e-6);
    Numbers half = slow_transform(real_pairs);
    half.resize(2 * (reals.size() / 2 + 1));
    const Data bins = complexes({length / 2 + 1}, half);
    check_op(fft(FftKind::kRealForward), {floats(reals)}, {bins}, 2e-5);
    check_op(fft(FftKind::kRealInverse), {bins, i32({}, {1.0 * length})}, {floats(reals)}, 2e-6);
  }
}

TEST_CASE("a length cuts or pads each row") {
  const Data x = f32({2, 3}, {1, 2, 3, 4, 5, 6});
  check_op(fft(FftKind::kRealForward), {x, ints({2})}, {complexes({2, 2}, {3, 0, -1, 0, 9, 0, -1, 0})}, 1e-6);
  check_op(fft(FftKind::kRealForward), {floats({1}), ints({4})}, {complexes({3}, {1, 0, 1, 0, 1, 0})}, 1e-6);
  check_op_refused(fft(FftKind::kForward), {x}, "does not take float32");
  check_op_refused(fft(FftKind::kRealForward), {x, ints({-1})}, "negative", {DType::kComplex64});
}

TEST_CASE("transforms over two axes") {
  const Data image = f32({2, 2}, {1, 2, 3, 4});
  const Data spectrum = complexes({2, 2}, {10, 0, -2, 0, -4, 0, 0, 0});
  const auto both_axes = [](FftKind kind) {
    return [=](Builder& b, const Values& in) { return lower::fft(b, kind, in[0], 2, in[1]); };
  };
  check_lowering({image, ints({2, 2})}, both_axes(FftKind::kRealForward), spectrum, 1e-6);
  check_lowering({spectrum, ints({2, 2})}, both_axes(FftKind::kRealInverse), image, 1e-6);
}

TEST_CASE("complex numbers come apart and together") {
  const Data z = complexes({2}, {3, 4, 0, -2});
  const auto parts = [](Builder& b, const Values& in) {
    return Values{lower::real_part(b, in[0]), lower::imaginary_part(b, in[0]), lower::magnitude(b, in[0]),
                  lower::angle(b, in[0]),     lower::conjugate(b, in[0]),      lower::cast(b, in[0], DType::kInt32)};
  };
  check_recipe({z}, parts,
               {floats({3, 0}), floats({4, -2}), floats({5, 2}), floats({std::atan2(4, 3), -pi / 2}),
                complexes({2}, {3, -4, 0, 2}), ints({3, 0})},
               1e-6);
  check_lowering(
      {ints({1, 2})}, [](Builder& b, const Values& in) { return lower::cast(b, in[0], DType::kComplex64); },
      complexes({2}, {1, 0, 2, 0}));
}

TEST_CASE("complex arithmetic") {
  const Data z = complexes({}, {3, 4});
  const std::vector<std::pair<BinaryFn, Numbers>> binary = {{BinaryFn::kAdd, {4, 6}},
                                                            {BinaryFn::kSubtract, {2, 2}},
                                                            {BinaryFn::kMultiply, {-5, 10}},
                                                            {BinaryFn::kDivide, {2.2, -0.4}}};
  for (const auto& known : binary) {
    check_lowering(
        {z, complexes({}, {1, 2})},
        [&](Builder& b, const Values& in) { return lower::binary(b, known.first, in[0], in[1]); },
        complexes({}, known.second), 1e-6);
  }
  const std::vector<std::pair<UnaryFn, Numbers>> unary = {
      {UnaryFn::kNegate, {-3, -4}},
      {UnaryFn::kSquare, {-7, 24}},
      {UnaryFn::kReciprocal, {0.12, -0.16}},
      {UnaryFn::kSign, {0.6, 0.8}},
      {UnaryFn::kSqrt, {2, 1}},
      {UnaryFn::kLog, {std::log(5), std::atan2(4, 3)}},
      {UnaryFn::kExp, {std::exp(3) * std::cos(4), std::exp(3) * std::sin(4)}}};
  for (const auto& known : unary) {
    check_lowering(
        {z}, [&](Builder& b, const Values& in) { return lower::unary(b, known.first, in[0]); },
        complexes({}, known.second), 1e-5);
  }
}

}  // namespace
}  // namespace thimble::test
