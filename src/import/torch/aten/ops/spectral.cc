// Fourier transforms.
#include "import/common/arranging.h"
#include "import/common/complex.h"
#include "import/common/shapes.h"
#include "import/common/slicing.h"
#include "import/torch/aten/operands.h"
#include "import/torch/aten/ops/mappings.h"

namespace thimble::torch {
namespace {

using enum FftKind;

// The power of the number of points that a transform divides by.
enum class Scaling { kNone, kRoot, kWhole };

bool is_inverse(FftKind kind) { return kind == kInverse || kind == kRealInverse; }

// `lengths` has one int for each axis; None or -1 leaves one as it is.
Value transform(const Call& c, FftKind kind, Value x, const Dims& axes, const Data& lengths, Scaling scaling) {
  Builder& b = c.b;
  expect(!axes.empty() && (lengths.empty() || lengths.size() == axes.size()),
         "each dimension to transform needs one length");
  if (b.type(x) == DType::kFloat64) throw Error(unsupported("a transform of float64 needs complex128"));
  Data points;
  for (size_t index = 0; index < axes.size(); ++index) {
    const bool is_given = !lengths.empty() && !lengths[index].is_none() && !is_exactly(lengths[index], -1);
    const Datum size = c.size(x, static_cast<int>(axes[index]));
    const bool is_halved = kind == kRealInverse && index + 1 == axes.size();
    points.push_back(is_given    ? lengths[index]
                     : is_halved ? Datum::number(c.scope, c.expr(size.value(c.scope)) * 2 - 2)
                                 : size);
  }

  Dims order = iota(0, b.rank(x));
  for (const int64_t axis : axes) expect(std::erase(order, axis) == 1, "a dimension is named twice");
  order.insert(order.end(), axes.begin(), axes.end());
  x = lower::cast(b, lower::permute(b, x, order), kind == kRealForward ? DType::kFloat32 : DType::kComplex64);
  x = lower::fft(b, kind, x, static_cast<int>(axes.size()), c.vector_of(points));
  // The operator's own inverse divides by the whole.
  if (const double power = (is_inverse(kind) ? 1 : 0) - static_cast<int>(scaling) / 2.0; power != 0) {
    const Expr count = c.vector_of(points).reduce_all(ReduceFn::kProduct).to(DType::kFloat32);
    x = lower::binary(b, BinaryFn::kMultiply, x, count.apply(BinaryFn::kPower, power));
  }
  return lower::permute(b, x, inverse_order(order));
}

// By default, the last `kAxes` axes; with 0, as many as there are lengths, or else all.
template <FftKind kKind, int kAxes>
Value named_transform(Call& c) {
  const Data lengths = c.listed(kAxes == 1 ? "n" : "s");
  const int64_t rank = c.b.rank(c.self());
  const int64_t count = kAxes != 0 ? kAxes : lengths.empty() ? rank : std::ssize(lengths);
  const Dims axes = c.has("dim") ? c.axes("dim", c.self()) : iota(rank - count, rank);
  expect(axes.empty() || axes[0] >= 0, "there are too few dimensions to transform");
  const size_t norm = c.choice("norm", {"backward", "ortho", "forward"});
  return transform(c, kKind, c.self(), axes, lengths, static_cast<Scaling>(is_inverse(kKind) ? 2 - norm : norm));
}

Value core_transform(const Call& c, FftKind kind) {
  const int64_t scaling = c.integer("normalization");
  expect(scaling >= 0 && scaling <= 2, "there is no normalization {}", scaling);
  const Dims axes = c.axes("dim", c.self());
  Data lengths(axes.size());
  if (!lengths.empty()) lengths.back() = c["last_dim_size"];
  return transform(c, kind, c.self(), axes, lengths, static_cast<Scaling>(scaling));
}

template <int kDirection>
Datum shift(Call& c) {
  const Dims axes = c.has("dim") ? c.axes("dim", c.self()) : iota(0, c.b.rank(c.self()));
  Data shifts;
  for (const int64_t axis : axes)
    shifts.push_back(Datum::number(c.scope, c.self().size(static_cast<int>(axis)) / (2 * kDirection)));
  return c.aten("roll", {c["self"], Datum::list(shifts), Datum::integers(axes)});
}

// What stft and istft share.
class Framing {
 public:
  explicit Framing(const Call& c)
      : c_(c), length_(c.vector("n_fft")), hop_(c.has("hop_length") ? c.vector("hop_length") : length_ / 4) {}

  Expr length() const { return length_; }
  Expr hop() const { return hop_; }
  // Padded on both sides to a frame's length.
  Expr window() const {
    Builder& b = c_.b;
    const Value given = c_.has("window")
                            ? Value(c_.value("window"))
                            : b.broadcast(b.scalar(1), c_.has("win_length") ? c_.vector("win_length") : length_);
    const Expr spare = length_ - b.dim(given, 0);
    return c_.expr(lower::pad_axis(b, given, 0, spare / 2, spare - spare / 2));
  }
  // Each frame's places in the signal: [count, length].
  Value places(Value count) const {
    return c_.expr(lower::count_up(c_.b, count)).column() * hop_ + lower::count_up(c_.b, length_);
  }

 private:
  const Call& c_;
  Expr length_;
  Expr hop_;
};

Value short_time(Call& c) {
  Builder& b = c.b;
  require_rank(c, c.self(), 1, 2);
  if (c.flag("align_to_window")) throw Error(unsupported("align_to_window is not supported"));
  const Framing framing(c);
  Expr x = c.self();
  if (c.flag("center")) {
    const Datum half = Datum::number(c.scope, framing.length() / 2);
    x = c.expr(c.aten("pad", {c.tensor(x.unsqueeze({0})), Datum::list({half, half}), c["pad_mode"]}).value(c.scope))
            .at(0);
  }
  const Value frames = b.gather(x, framing.places((x.size(-1) - framing.length()) / framing.hop() + 1), -1);
  const Value windowed = lower::binary(b, BinaryFn::kMultiply, frames, framing.window());
  const bool is_one_sided = c.has("onesided") ? c.flag("onesided") : b.type(windowed) != DType::kComplex64;
  const Value spectra = transform(c, is_one_sided ? kRealForward : kForward, windowed, {b.rank(windowed) - 1}, {},
                                  c.flag("normalized") ? Scaling::kRoot : Scaling::kNone);
  const Value result = lower::move_axis(b, spectra, -1, -2);
  const bool gives_complex = c.has("return_complex") ? c.flag("return_complex") : b.type(windowed) == DType::kComplex64;
  return gives_complex ? result : b.emit(Op::kBitcast, {}, {result}, DType::kFloat32);
}

Value inverse_short_time(Call& c) {
  Builder& b = c.b;
  require_rank(c, c.self(), 2, 3);
  if (c.flag("return_complex")) throw Error(unsupported("a complex signal is not supported"));
  const Framing framing(c);
  const Batched batch(c, c.self(), 1);
  const Value spectra = b.transpose(batch.input(), {2, 1, 0});
  const Expr window = framing.window().column();
  const Expr frames = c.expr(transform(c, kRealInverse, spectra, {1}, {c["n_fft"]},
                                       c.flag("normalized") ? Scaling::kRoot : Scaling::kWhole)) *
                      window;
  const Expr whole = framing.hop() * (frames.size(0) - 1) + framing.length();
  const auto overlap_add = [&](Value parts) {
    const Value zeros = b.broadcast(b.scalar(0), shape_with(c, parts, 0, -1, whole));
    return c.expr(lower::scatter_rows(b, ScatterFn::kAdd, zeros, framing.places(frames.size(0)), parts));
  };
  const Expr signal = overlap_add(frames) / overlap_add(window * window);
  const Expr start = c.flag("center") ? framing.length() / 2 : whole * 0;
  const Expr after = c.has("length") ? start + c.value("length") - whole : -start;
  return batch.result(b.transpose(lower::pad_axis(b, signal, 0, -start, after), {1, 0}));
}

constexpr const char* kOneAxis = "self n? dim? norm=backward";
constexpr const char* kManyAxes = "self s? dim? norm=backward";

constexpr Mapping kMappings[] = {
    {"_fft_c2c", "self dim normalization forward",
     [](Call& c) { return core_transform(c, c.flag("forward") ? kForward : kInverse); }},
    {"_fft_c2r", "self dim normalization last_dim_size", [](Call& c) { return core_transform(c, kRealInverse); }},
    {"_fft_r2c", "self dim normalization onesided",
     [](Call& c) { return core_transform(c, c.flag("onesided") ? kRealForward : kForward); }},
    {"fft_fft", kOneAxis, named_transform<kForward, 1>},
    {"fft_fft2", kManyAxes, named_transform<kForward, 2>},
    {"fft_fftn", kManyAxes, named_transform<kForward, 0>},
    {"fft_fftshift", "self dim?", shift<1>},
    {"fft_ifft", kOneAxis, named_transform<kInverse, 1>},
    {"fft_ifft2", kManyAxes, named_transform<kInverse, 2>},
    {"fft_ifftn", kManyAxes, named_transform<kInverse, 0>},
    {"fft_ifftshift", "self dim?", shift<-1>},
    {"fft_irfft", kOneAxis, named_transform<kRealInverse, 1>},
    {"fft_irfft2", kManyAxes, named_transform<kRealInverse, 2>},
    {"fft_irfftn", kManyAxes, named_transform<kRealInverse, 0>},
    {"fft_rfft", kOneAxis, named_transform<kRealForward, 1>},
    {"fft_rfft2", kManyAxes, named_transform<kRealForward, 2>},
    {"fft_rfftn", kManyAxes, named_transform<kRealForward, 0>},
    {"istft", "self n_fft hop_length? win_length? window? center=1 normalized? onesided? length? return_complex?",
     inverse_short_time},
    {"stft", "self n_fft hop_length? win_length? window? normalized? onesided:b? return_complex? align_to_window?",
     short_time},
    {"stft",
     "self n_fft hop_length? win_length? window? center=1 pad_mode=reflect normalized? onesided? return_complex? "
     "align_to_window?",
     short_time},
};

}  // namespace

Mappings spectral_mappings() { return kMappings; }

}  // namespace thimble::torch
