#include "cli/formats/wav.h"

#include <bit>

#include "cli/errors.h"
#include "cli/formats/bytes.h"

namespace thimble::cli {
namespace {

constexpr uint32_t kPcm = 1;
constexpr uint32_t kFloat = 3;
constexpr uint32_t kExtensible = 0xFFFE;

std::string_view find_chunk(std::string_view bytes, const char* name) {
  for (uint64_t at = 12; at + 8 <= bytes.size();) {
    const std::string_view chunk = bytes.substr(static_cast<size_t>(at));
    const uint32_t size = number_at(chunk, 4, 4);
    if (chunk.starts_with(name)) {
      // A recorder that writes to a pipe cannot go back to fill the size in, and leaves a huge one.
      require(size <= chunk.size() - 8 || size >= 0x7FFF0000, "the WAV file is cut short");
      return chunk.substr(8, size);
    }
    at += 8 + round_up<uint64_t>(size, 2);
  }
  fail("the WAV file is damaged or cut short: it has no \"{}\" chunk", name);
}

float sample_at(std::string_view data, size_t at, size_t size, bool is_float) {
  if (is_float && size == 4) return std::bit_cast<float>(number_at(data, at, 4));
  if (is_float) {
    return static_cast<float>(
        std::bit_cast<double>(uint64_t{number_at(data, at + 4, 4)} << 32 | number_at(data, at, 4)));
  }
  // Only 8-bit samples are unsigned.
  const uint32_t bits = (number_at(data, at, size) ^ (size == 1 ? 0x80 : 0)) << (32 - 8 * size);
  return static_cast<float>(static_cast<int32_t>(bits)) * 0x1p-31F;
}

}  // namespace

bool is_wav(std::string_view bytes) { return bytes.starts_with("RIFF") && bytes.find("WAVE", 8) == 8; }

Sound read_wav(std::string_view bytes) {
  const std::string_view format = find_chunk(bytes, "fmt ");
  const uint32_t encoding = number_at(format, number_at(format, 0, 2) == kExtensible ? 24 : 0, 2);
  const uint32_t channels = number_at(format, 2, 2);
  const uint32_t rate = number_at(format, 4, 4);
  const size_t size = ceil_div<size_t>(number_at(format, 14, 2), 8);
  require(encoding == kPcm || encoding == kFloat, "the WAV file is compressed (format {}); save it as PCM or float",
          encoding);
  require(channels != 0 && rate != 0 && rate <= INT32_MAX && number_at(format, 12, 2) == channels * size &&
              (encoding == kFloat ? size == 4 || size == 8 : size >= 1 && size <= 4),
          "the WAV file's header is damaged");

  const std::string_view data = find_chunk(bytes, "data");
  Sound sound = {static_cast<int>(rate), static_cast<int>(channels),
                 std::vector<float>(data.size() / (channels * size) * channels)};
  require(!sound.samples.empty(), "the WAV file holds no sound");
  for (size_t index = 0; index < sound.samples.size(); ++index) {
    sound.samples[index] = sample_at(data, index * size, size, encoding == kFloat);
  }
  return sound;
}

}  // namespace thimble::cli
