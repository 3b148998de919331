// MelBands.
#include "ops/audio.h"
#include "ops/checks.h"

namespace thimble {
namespace {

double mels(double hz) { return 1127 * std::log1p(hz / 700); }

// A bin lies between two of the triangles' peaks. Peak 0 is the low limit, and the last is the high one.
struct Bin {
  int32_t peak_below;
  double share_above;
};

}  // namespace

Status infer_mel_bands(const Node& node) {
  const auto attrs = node.attrs<MelBandsAttrs>();
  Shape shape = node.input(0).shape;
  THIMBLE_TRY(require_real(node));
  THIMBLE_REQUIRE(shape.rank() >= 1 && shape.back() >= 2, "a spectrogram of shape {} has too few bins", shape);
  THIMBLE_REQUIRE(attrs.bands > 0 && attrs.low_hz >= 0 && attrs.high_hz > attrs.low_hz && std::isfinite(attrs.high_hz),
                  "there must be bands, and the frequency limits must be in order");
  shape[shape.rank() - 1] = attrs.bands;
  node.output().shape = shape;
  return {};
}

Status evaluate_mel_bands(const Node& node, Workspace& workspace) {
  const auto attrs = node.attrs<MelBandsAttrs>();
  const int64_t length = node.input(0).shape.back();
  int64_t rate = 0;
  THIMBLE_TRY(read_int(node.input(1), "the rate", rate));
  const double bin_hz = 0.5 * static_cast<double>(rate) / static_cast<double>(length - 1);
  THIMBLE_REQUIRE(rate > 0 && attrs.high_hz / bin_hz < static_cast<double>(length),
                  "a sample rate of {} is below twice the upper frequency limit", rate);
  const auto first = static_cast<int64_t>(1.5 + attrs.low_hz / bin_hz);
  const auto end = static_cast<int64_t>(attrs.high_hz / bin_hz) + 1;
  const double spacing = (mels(attrs.high_hz) - mels(attrs.low_hz)) / (attrs.bands + 1.0);

  Bin* bins = nullptr;
  std::span<double> peaks;
  THIMBLE_TRY(workspace.scratch.make(bins, static_cast<uint64_t>(end)));
  THIMBLE_TRY(workspace.scratch.make(peaks, static_cast<uint64_t>(attrs.bands) + 2));
  for (int64_t bin = first; bin < end; ++bin) {
    const double place = (mels(static_cast<double>(bin) * bin_hz) - mels(attrs.low_hz)) / spacing;
    const auto below = static_cast<int32_t>(place < attrs.bands ? std::max(place, 0.0) : attrs.bands);
    bins[bin] = {below, place - below};
  }
  for (int64_t row = 0, at = 0, rows = node.input(0).elements() / length; row < rows; ++row) {
    std::fill(peaks.begin(), peaks.end(), 0);
    for (int64_t bin = first; bin < end; ++bin) {
      const double magnitude = std::sqrt(load_real(node.input(0), row * length + bin));
      const auto below = static_cast<size_t>(bins[bin].peak_below);
      peaks[below] += magnitude * (1 - bins[bin].share_above);
      peaks[below + 1] += magnitude * bins[bin].share_above;
    }
    for (const double sum : peaks.subspan(1, peaks.size() - 2)) store_real(node.output(), at++, sum);
  }
  return {};
}

}  // namespace thimble
