// WAV files.
#pragma once

#include <string_view>
#include <vector>

namespace thimble::cli {

struct Sound {
  size_t frames() const { return samples.size() / channels; }

  int rate = 0;  // frames a second
  int channels = 1;
  std::vector<float> samples;  // frame by frame, from -1 to 1
};

bool is_wav(std::string_view bytes);

// PCM of 8 to 32 bits, or float of 32 or 64.
Sound read_wav(std::string_view bytes);

}  // namespace thimble::cli
