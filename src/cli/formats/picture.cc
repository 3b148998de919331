#include "cli/formats/picture.h"

#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>

#include <memory>

#include "cli/errors.h"
#include "cli/formats/bytes.h"

namespace thimble::cli {
namespace {

using namespace std::string_view_literals;

constexpr int64_t kMaxPixels = 250'000'000;
constexpr std::string_view kPng = "\x89PNG\r\n\x1A\n";
constexpr std::string_view kJpeg = "\xFF\xD8\xFF";

// The TIFF structure in a JPEG's APP1 segment or a PNG's eXIf chunk, if there is one.
std::string_view find_exif(std::string_view bytes) {
  for (uint64_t at = 2; bytes.starts_with(kJpeg) && number_at(bytes, at, 1) == 0xFF;) {
    const uint32_t marker = number_at(bytes, at + 1, 1);
    if (marker == 0xDA || at + 10 > bytes.size()) break;
    const std::string_view body = bytes.substr(static_cast<size_t>(at) + 4);
    if (marker == 0xE1 && body.starts_with("Exif\0\0"sv)) return body.substr(6);
    at += marker == 0xFF ? 1 : 2 + number_at(bytes, at + 2, 2, true);
  }
  for (uint64_t at = 8; bytes.starts_with(kPng) && at + 8 < bytes.size(); at += 12ULL + number_at(bytes, at, 4, true)) {
    const std::string_view chunk = bytes.substr(static_cast<size_t>(at) + 4);
    if (chunk.starts_with("eXIf")) return chunk.substr(4);
  }
  return {};
}

// How to get from an upright position to a stored one: swap its axes, and then mirror them.
struct Orientation {
  Size turned(Size size) const { return swaps ? Size{size.height, size.width} : size; }

  bool swaps = false;
  bool mirrors_x = false;
  bool mirrors_y = false;
};

Orientation orientation_of(std::string_view bytes) {
  constexpr uint32_t kOrientationTag = 0x0112;
  const std::string_view exif = find_exif(bytes);
  const auto number = [&](uint64_t at, size_t count) { return number_at(exif, at, count, exif.starts_with("MM")); };
  const uint64_t directory = number(4, 4);
  for (uint64_t entry = 0; entry < number(directory, 2); ++entry) {
    const uint64_t at = directory + 2 + 12 * entry;
    if (number(at, 2) != kOrientationTag) continue;
    const uint32_t code = number(at + 8, 2);
    const auto is_among = [code](std::initializer_list<uint32_t> codes) {
      return std::ranges::count(codes, code) != 0;
    };
    return {is_among({5, 6, 7, 8}), is_among({2, 3, 7, 8}), is_among({3, 4, 6, 7})};
  }
  return {};
}

// stb takes what is missing from a file as zeros, so this notes whether it asked for any.
struct Stream {
  static int read(void* self, char* to, int count) {
    Stream& stream = *static_cast<Stream*>(self);
    stream.has_run_out |= stream.rest.empty();
    const size_t copied = stream.rest.copy(to, count);
    stream.rest.remove_prefix(copied);
    return static_cast<int>(copied);
  }
  static void skip(void* self, int count) {
    std::string_view& rest = static_cast<Stream*>(self)->rest;
    rest.remove_prefix(std::min<size_t>(count, rest.size()));
  }
  static int is_at_end(void* self) { return static_cast<Stream*>(self)->rest.empty() ? 1 : 0; }

  std::string_view rest;
  bool has_run_out = false;
};

Size stored_size(std::string_view bytes) {
  Size size;
  require(stbi_info_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()),
                                static_cast<int>(std::min<size_t>(bytes.size(), INT32_MAX)), &size.width, &size.height,
                                nullptr) != 0 &&
              size.width > 0 && size.height != 0 && size.height != INT32_MIN,
          "the picture is damaged, or of a kind that is not supported, such as a compressed BMP or a 12-bit JPEG");
  size.height = std::abs(size.height);  // negative in a top-down BMP
  require(int64_t{size.width} * size.height <= kMaxPixels, "the picture is {}x{}, and the limit is {} pixels",
          size.width, size.height, kMaxPixels);
  return size;
}

using Samples = std::unique_ptr<uint16_t, void (*)(void*)>;

Samples decode(std::string_view bytes, Size size, int channels) {
  constexpr stbi_io_callbacks kCallbacks = {Stream::read, Stream::skip, Stream::is_at_end};
  Stream stream = {bytes};
  Size found;
  int stored_channels = 0;
  Samples samples(
      stbi_load_16_from_callbacks(&kCallbacks, &stream, &found.width, &found.height, &stored_channels, channels),
      stbi_image_free);
  require(!stream.has_run_out, "the picture is cut short");
  const char* reason = stbi_failure_reason();
  require(samples != nullptr && found == size, "the picture cannot be read: {}",
          reason != nullptr ? reason : "damaged");
  return samples;
}

// The largest part of `whole` that has the proportions of `shape`.
Size cropped(Size whole, Size shape) {
  const auto side = [](int64_t length, int64_t times, int64_t over, int most) {
    return static_cast<int>(std::clamp<int64_t>((length * times + over / 2) / over, 1, most));
  };
  return {side(whole.height, shape.width, shape.height, whole.width),
          side(whole.width, shape.height, shape.width, whole.height)};
}

// Bilinear, and widened when shrinking so that every pixel counts.
std::vector<uint16_t> read_resized(std::string_view bytes, Size size, int channels, bool crop) {
  const Size whole = stored_size(bytes);
  const Samples samples = decode(bytes, whole, channels);
  const Size part = crop ? cropped(whole, size) : whole;
  const size_t corner =
      static_cast<size_t>((whole.height - part.height) / 2) * whole.width + (whole.width - part.width) / 2;
  std::vector<uint16_t> resized(static_cast<size_t>(size.width) * size.height * channels);
  // Clamping would give the outermost pixels far more than their share of a wide filter.
  const stbir_edge edge = part.width > size.width && part.height > size.height ? STBIR_EDGE_REFLECT : STBIR_EDGE_CLAMP;
  if (whole == size) {
    std::copy_n(samples.get(), resized.size(), resized.begin());
  } else if (stbir_resize_uint16_generic(samples.get() + corner * channels, part.width, part.height,
                                         whole.width * channels * 2, resized.data(), size.width, size.height, 0,
                                         channels, channels - 1, 0, edge, STBIR_FILTER_TRIANGLE,
                                         STBIR_COLORSPACE_LINEAR, nullptr) == 0) {
    throw std::bad_alloc();
  }
  return resized;
}

}  // namespace

bool is_picture(std::string_view bytes) {
  const uint32_t bmp_header_bytes = bytes.starts_with("BM") ? number_at(bytes, 14, 4) : 0;
  return bytes.starts_with(kPng) || bytes.starts_with(kJpeg) || (bmp_header_bytes >= 12 && bmp_header_bytes <= 124);
}

Size picture_size(std::string_view bytes) { return orientation_of(bytes).turned(stored_size(bytes)); }

std::vector<float> read_picture(std::string_view bytes, Size size, int colours, bool crop) {
  require(int64_t{size.width} * size.height <= kMaxPixels, "the input is larger than {} pixels", kMaxPixels);
  const Orientation orientation = orientation_of(bytes);
  const Size stored = orientation.turned(size);
  const int channels = colours + 1;
  const std::vector<uint16_t> samples = read_resized(bytes, stored, channels, crop);
  std::vector<float> pixels;
  pixels.reserve(samples.size());
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      auto [column, row] = orientation.turned({x, y});
      if (orientation.mirrors_x) column = stored.width - 1 - column;
      if (orientation.mirrors_y) row = stored.height - 1 - row;
      const uint16_t* pixel = &samples[(static_cast<size_t>(row) * stored.width + column) * channels];
      for (int channel = 0; channel < channels; ++channel) pixels.push_back(static_cast<float>(pixel[channel]) / 65535);
    }
  }
  return pixels;
}

}  // namespace thimble::cli
