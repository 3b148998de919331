// Fits a sound to an input's length, channels and rate.
#include <cmath>
#include <numbers>

#include "cli/convert.h"
#include "cli/errors.h"
#include "cli/formats/wav.h"
#include "cli/inputs.h"
#include "cli/print.h"

namespace thimble::cli {
namespace {

// A model does not record its rate, and only this one is common enough to go unasked.
constexpr int kUsualRate = 16000;

// Where an input has its samples.
struct Track {
  Shape shape;  // -1 along time if any length will do
  int time_axis = 0;
  int channels = 1;
  bool is_planar = false;  // channels first
};

std::optional<Track> find_track(const Port& port) {
  Track track = {port.has_rank ? port.dims : Shape{-1}, -1};
  Shape& dims = track.shape;
  // Time is the longest axis or, if none is long, the last open one.
  for (int axis = 0; axis < dims.rank(); ++axis) {
    const bool has_long = track.time_axis >= 0 && dims[track.time_axis] > 2;
    if (dims[axis] > 2 && has_long) return {};
    if (dims[axis] > 2 || (dims[axis] < 0 && !has_long)) track.time_axis = axis;
  }
  if (track.time_axis < 0) return {};
  for (int axis = 0; axis < dims.rank(); ++axis) {
    if (axis == track.time_axis) continue;
    // After a batch, an open axis is frames of features.
    if (dims[axis] < 0 && axis != 0 && axis < track.time_axis && dims[track.time_axis] > 0) return {};
    if (dims[axis] == 0 || (dims[axis] == 2 && track.channels == 2)) return {};
    if (dims[axis] == 2) track = {dims, track.time_axis, 2, axis < track.time_axis};
    dims[axis] = std::max<int64_t>(dims[axis], 1);
  }
  return track;
}

// What a sample of 1 becomes; nothing if the input cannot be a waveform.
std::optional<double> full_scale(const TensorDecl& tensor) {
  if (is_float(tensor.type)) return 1;
  if (tensor.quantization.count == 0) return tensor.type == DType::kInt16 ? std::optional(32768.0) : std::nullopt;
  const auto [low, high] = value_range(tensor);
  return low < 0 && high <= 2 ? std::optional(1.0) : std::nullopt;
}

// One of `channels`: the sound's own if it has that many, or else the mean of all that it has.
std::vector<float> channel_of(const Sound& sound, int channel, int channels) {
  std::vector<float> samples(sound.frames());
  for (size_t index = 0; index < sound.samples.size(); ++index) {
    const float own = static_cast<int>(index % sound.channels) == channel ? 1 : 0;
    samples[index / sound.channels] +=
        sound.samples[index] * (sound.channels == channels ? own : 1 / static_cast<float>(sound.channels));
  }
  return samples;
}

// The signal at a position between samples, through a Hann-windowed sinc. `band` is the share of its frequencies kept.
double interpolate(const std::vector<float>& samples, double position, double band) {
  constexpr double kZeroCrossings = 16;
  const double reach = kZeroCrossings / band;
  const auto end = static_cast<size_t>(std::min(position + reach + 1, static_cast<double>(samples.size())));
  double sum = 0;
  for (auto index = static_cast<size_t>(std::ceil(std::max(position - reach, 0.0))); index < end; ++index) {
    const double angle = std::numbers::pi * band * (static_cast<double>(index) - position);
    sum += samples[index] * (angle == 0 ? 1 : std::sin(angle) / angle) * (1 + std::cos(angle / kZeroCrossings)) / 2;
  }
  return sum * band;
}

std::string describe(const Sound& sound, const Track& track, int rate, int64_t frames, double scale) {
  std::string remark = text("{} Hz", sound.rate);
  if (rate != sound.rate) remark += text(" resampled to {}", rate);
  if (track.channels != sound.channels) remark += sound.channels == 1 ? ", on both channels" : ", mixed to mono";
  const int64_t length = track.shape[track.time_axis];
  remark += length < frames ? text(", the first {} of {} samples", length, frames) : text(", {} samples", frames);
  if (length > frames) remark += text(" and {} of silence", length - frames);
  return remark + text(", from -{} to {}", fixed(scale, 0), fixed(scale, 0));
}

}  // namespace

Fitted fit_sound(std::string_view bytes, const Slot& slot, const MediaChoice& media) {
  const Sound sound = read_wav(bytes);
  std::optional<Track> track = find_track(slot.port);
  const std::optional<double> scale = full_scale(slot.tensor);
  if (!track || !scale) {
    fail("a waveform does not fit {} {}. If the model takes features, such as a spectrogram, give those as a .npy file",
         slot.tensor.type, slot.port.dims);
  }
  require(
      media.sample_rate != 0 || sound.rate == kUsualRate,
      "the sound is at {} Hz, and a model does not say what rate it takes. Give that with --sample-rate; most take {}",
      sound.rate, kUsualRate);
  const int rate = media.sample_rate != 0 ? media.sample_rate : kUsualRate;
  const auto frames = ceil_div<int64_t>(static_cast<int64_t>(sound.frames()) * rate, sound.rate);
  int64_t& length = track->shape[track->time_axis];
  if (length < 0) length = frames;

  Tensor tensor = make_tensor(slot.tensor.type, track->shape, slot.tensor.quantization);
  const double step = static_cast<double>(sound.rate) / rate;
  for (int channel = 0; channel < track->channels; ++channel) {
    const std::vector<float> samples = channel_of(sound, channel, track->channels);
    const auto sample = [&](int64_t time) -> double {
      if (rate == sound.rate) return samples[static_cast<size_t>(time)];
      return interpolate(samples, static_cast<double>(time) * step, std::min(1.0, 1 / step));
    };
    for (int64_t time = 0; time < length; ++time) {
      store_nearest(tensor, track->is_planar ? channel * length + time : time * track->channels + channel,
                    time < frames ? *scale * sample(time) : 0);
    }
  }
  return {std::move(tensor), describe(sound, *track, rate, frames, *scale)};
}

}  // namespace thimble::cli
