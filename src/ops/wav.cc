// DecodeWav and EncodeWav.
#include "ops/audio.h"
#include "ops/checks.h"

namespace thimble {
namespace {

constexpr uint32_t kPcm = 1;
constexpr uint32_t kExtensible = 0xFFFE;
constexpr uint32_t kSampleBytes = 2;
constexpr double kFullScale = 32768;
constexpr size_t kChunkHeaderBytes = 8;
constexpr size_t kFormatBytes = 16;
constexpr size_t kSubformatAt = 24;
constexpr size_t kRiffHeaderBytes = 12;

// Little-endian.
uint32_t read_number(std::string_view bytes, size_t at, size_t size) {
  uint32_t number = 0;
  while (size-- > 0) number = number << 8 | static_cast<uint8_t>(bytes[at + size]);
  return number;
}

struct Wav {
  Status read_format(std::string_view chunk) {
    THIMBLE_REQUIRE(chunk.size() >= kFormatBytes, "the WAV file's format chunk is too short");
    uint32_t encoding = read_number(chunk, 0, 2);
    if (encoding == kExtensible && chunk.size() >= kSubformatAt + 2) encoding = read_number(chunk, kSubformatAt, 2);
    const uint32_t bits = read_number(chunk, 14, 2);
    THIMBLE_REQUIRE(encoding == kPcm && bits == 8 * kSampleBytes,
                    "only WAV files of 16-bit PCM can be read, and this has {} bits in encoding {}", bits, encoding);
    channels = read_number(chunk, 2, 2);
    rate = read_number(chunk, 4, 4);
    return {};
  }

  Status read(std::string_view file) {
    THIMBLE_REQUIRE(
        file.size() >= kRiffHeaderBytes && file.starts_with("RIFF") && std::string_view(file.data() + 8, 4) == "WAVE",
        "the input is not a WAV file");
    file.remove_prefix(kRiffHeaderBytes);
    while (file.size() >= kChunkHeaderBytes) {
      const size_t size = read_number(file, 4, 4);
      THIMBLE_REQUIRE(size <= file.size() - kChunkHeaderBytes, "the WAV file is cut short");
      const std::string_view chunk(file.data() + kChunkHeaderBytes, size);
      if (file.starts_with("fmt ")) THIMBLE_TRY(read_format(chunk));
      if (file.starts_with("data")) {
        THIMBLE_REQUIRE(channels > 0, "the WAV file has no format before its data, or no channels");
        data = chunk;
        return {};
      }
      file.remove_prefix(std::min(file.size(), kChunkHeaderBytes + size + size % 2));
    }
    return invalid_argument("the WAV file has no data chunk");
  }

  uint32_t channels = 0;
  uint32_t rate = 0;
  std::string_view data;
};

struct Writer {
  void tag(std::string_view letters) { next = std::copy(letters.begin(), letters.end(), next); }
  void number(uint64_t value, size_t size) {
    for (; size > 0; --size, value >>= 8) *next++ = static_cast<char>(value);
  }

  char* next;
};

}  // namespace

Status infer_decode_wav(const Node& node) {
  const auto attrs = node.attrs<DecodeWavAttrs>();
  THIMBLE_REQUIRE(node.input(0).type == DType::kString && node.input(0).elements() == 1,
                  "the input must be one string");
  THIMBLE_REQUIRE(is_float(node.output(0).type), "the samples must be floats");
  THIMBLE_REQUIRE(attrs.frames >= -1 && attrs.channels >= -1, "{} frames of {} channels cannot be read", attrs.frames,
                  attrs.channels);
  return require_indices(node.output(1), "the rate");
}

Status evaluate_decode_wav(const Node& node, Workspace& /*workspace*/) {
  const auto attrs = node.attrs<DecodeWavAttrs>();
  const String& file = *node.input(0).as<String>();
  Wav wav;
  THIMBLE_TRY(wav.read({file.data, file.size}));
  const auto stored = static_cast<int64_t>(wav.data.size() / kSampleBytes / wav.channels);
  const int64_t frames = attrs.frames < 0 ? stored : attrs.frames;
  const int64_t channels = attrs.channels < 0 ? int64_t{wav.channels} : attrs.channels;
  THIMBLE_TRY(node.output(0).allocate({frames, channels}));
  THIMBLE_TRY(node.output(1).allocate({}));
  store_int(node.output(1), 0, wav.rate);
  for (int64_t frame = 0, at = 0; frame < frames; ++frame) {
    for (int64_t channel = 0; channel < channels; ++channel) {
      const auto source = static_cast<size_t>(frame * wav.channels + std::min<int64_t>(channel, wav.channels - 1));
      const uint32_t bits = frame < stored ? read_number(wav.data, source * kSampleBytes, kSampleBytes) : 0;
      store_real(node.output(0), at++, static_cast<int16_t>(bits) / kFullScale);
    }
  }
  return {};
}

Status infer_encode_wav(const Node& node) {
  const Tensor& samples = node.input(0);
  THIMBLE_TRY(require_rank(samples, 2, "the samples"));
  THIMBLE_REQUIRE(is_float(samples.type) && node.output().type == DType::kString, "floats must be encoded to a string");
  THIMBLE_REQUIRE(samples.shape[1] > 0 && samples.shape[1] <= INT16_MAX && samples.elements() < (1 << 30),
                  "samples of shape {} do not fit a WAV file", samples.shape);
  node.output().shape = {};
  return {};
}

Status evaluate_encode_wav(const Node& node, Workspace& workspace) {
  const Tensor& samples = node.input(0);
  int64_t rate = 0;
  THIMBLE_TRY(read_int(node.input(1), "the rate", rate));
  THIMBLE_REQUIRE(rate > 0 && rate <= UINT32_MAX, "a rate of {} is out of range", rate);
  const auto channels = static_cast<uint64_t>(samples.shape[1]);
  const size_t data_bytes = static_cast<size_t>(samples.elements()) * kSampleBytes;
  const size_t size = kRiffHeaderBytes + 2 * kChunkHeaderBytes + kFormatBytes + data_bytes;
  Writer out = {};
  THIMBLE_TRY(workspace.strings.make(out.next, size));
  *node.output().as<String>() = {out.next, size};
  out.tag("RIFF");
  out.number(size - kChunkHeaderBytes, 4);
  out.tag("WAVEfmt ");
  out.number(kFormatBytes, 4);
  out.number(kPcm, 2);
  out.number(channels, 2);
  out.number(static_cast<uint64_t>(rate), 4);
  out.number(static_cast<uint64_t>(rate) * channels * kSampleBytes, 4);
  out.number(channels * kSampleBytes, 2);
  out.number(uint64_t{8} * kSampleBytes, 2);
  out.tag("data");
  out.number(data_bytes, 4);
  for (int64_t at = 0, count = samples.elements(); at < count; ++at) {
    const double steps = Clamp{INT16_MIN, INT16_MAX}.apply(std::round(load_real(samples, at) * kFullScale));
    out.number(static_cast<uint64_t>(std::isnan(steps) ? 0 : static_cast<int64_t>(steps)), kSampleBytes);
  }
  return {};
}

}  // namespace thimble
