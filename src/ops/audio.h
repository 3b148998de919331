// Operators on sound. Samples are [frames, channels], in [-1, 1).
//
// DecodeWav(file): (samples, rate) from the bytes of a WAV file of 16-bit PCM, one string.
// EncodeWav(samples, rate): such a file.
// MelBands(power [..., bins], rate): [..., bands], the magnitudes summed under triangles that are evenly spaced in
// mels.
//   The bins run from 0 Hz to half the rate.
#pragma once

#include <cstdint>

namespace thimble {

// -1 is what the file has. Zeros make up for missing frames, and the last channel for missing channels.
struct DecodeWavAttrs {
  int32_t frames = -1;
  int32_t channels = -1;
};

struct MelBandsAttrs {
  int32_t bands = 1;
  float low_hz = 0;
  float high_hz = 0;
};

}  // namespace thimble
