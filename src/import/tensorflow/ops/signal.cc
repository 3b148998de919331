// Fourier transforms and the audio front end.
#include <bit>
#include <numbers>

#include "import/common/matrices.h"
#include "import/common/volumes.h"
#include "import/tensorflow/ops/mappings.h"
#include "import/tensorflow/ops/operands.h"
#include "ops/audio.h"

namespace thimble::tf {
namespace {

using enum FftKind;

template <FftKind kKind, int kAxes>
Values fft(Lowering& node) {
  if (node.type("Treal", DType::kFloat32) != DType::kFloat32) node.refuse("float64");
  return {lower::fft(node.b, kKind, node.input(0), kAxes, node.optional_input(1))};
}

Expr counting(Builder& b, int64_t count) {
  return Expr(b, lower::count_up(b, lower::index_scalar(b, count))).to(DType::kFloat64);
}

// From [samples, channels] to [channels, frames, bins], through a periodic Hann window.
Values audio_spectrogram(Lowering& node) {
  Builder& b = node.b;
  const int32_t size = int_attribute(node, "window_size");
  const WindowAxis hop = {.stride = int_attribute(node, "stride")};
  expect(size >= 2 && size <= (1 << 30) && hop.stride > 0, "a window of {} with stride {} is out of range", size,
         hop.stride);
  const Expr hann = (counting(b, size) * (2 * std::numbers::pi / size)).apply(UnaryFn::kCos) * -0.5 + 0.5;
  const Expr frames(b, lower::sliding_windows(b, b.transpose(node.input(0), {1, 0}), 1, size, Padding::kExplicit, hop));
  const Value length = b.ints({std::bit_ceil(static_cast<uint32_t>(size))});
  const Value spectra = lower::fft(b, kRealForward, frames * hann.to(DType::kFloat32), 1, length);
  const Expr parts(b, b.emit(Op::kBitcast, {}, {spectra}, DType::kFloat32));
  const Expr power = (parts * parts).reduce(ReduceFn::kSum, {3});
  return {node.flag("magnitude_squared") ? power : power.apply(UnaryFn::kSqrt)};
}

// The cosine transform of the logarithms of the mel bands.
Values mfcc(Lowering& node) {
  Builder& b = node.b;
  const MelBandsAttrs attrs = {int_attribute(node, "filterbank_channel_count", 40),
                               node.real("lower_frequency_limit", 20), node.real("upper_frequency_limit", 4000)};
  const int32_t count = int_attribute(node, "dct_coefficient_count", 13);
  expect(count > 0 && count <= attrs.bands, "{} coefficients cannot come from {} bands", count, attrs.bands);
  const Expr bands(b, b.emit(Op::kMelBands, attrs, {node.input(0), node.input(1)}));
  const Expr angles =
      (counting(b, attrs.bands) + 0.5) * counting(b, count).unsqueeze({1}) * (std::numbers::pi / attrs.bands);
  const Expr cosines = (angles.apply(UnaryFn::kCos) * std::sqrt(2.0 / attrs.bands)).to(DType::kFloat32);
  return {lower::matmul(b, bands.max(1e-12).apply(UnaryFn::kLog), cosines, false, true)};
}

Values decode_wav(Lowering& node) {
  const DecodeWavAttrs attrs = {int_attribute(node, "desired_samples", -1),
                                int_attribute(node, "desired_channels", -1)};
  const Values outputs =
      node.b.emit_many(Op::kDecodeWav, encode_attrs(attrs), {node.input(0)}, {DType::kFloat32, DType::kInt32});
  node.b.assume_dims(outputs[0], {attrs.frames, attrs.channels});
  node.b.assume_dims(outputs[1], {});
  return outputs;
}

Values encode_wav(Lowering& node) { return {node.b.emit(Op::kEncodeWav, {}, node.inputs(), DType::kString)}; }

constexpr Mapping kMappings[] = {
    {"AudioSpectrogram", audio_spectrogram},
    {"DecodeWav", decode_wav, "audio sample_rate"},
    {"EncodeWav", encode_wav},
    {"FFT", fft<kForward, 1>},
    {"FFT2D", fft<kForward, 2>},
    {"FFT3D", fft<kForward, 3>},
    {"IFFT", fft<kInverse, 1>},
    {"IFFT2D", fft<kInverse, 2>},
    {"IFFT3D", fft<kInverse, 3>},
    {"IRFFT", fft<kRealInverse, 1>},
    {"IRFFT2D", fft<kRealInverse, 2>},
    {"IRFFT3D", fft<kRealInverse, 3>},
    {"Mfcc", mfcc},
    {"RFFT", fft<kRealForward, 1>},
    {"RFFT2D", fft<kRealForward, 2>},
    {"RFFT3D", fft<kRealForward, 3>},
};

}  // namespace

Mappings signal_mappings() { return kMappings; }

}  // namespace thimble::tf
