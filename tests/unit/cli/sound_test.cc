// WAV files as people save them, fitted to inputs.
#include <numbers>

#include "cli/files.h"
#include "cli/formats/wav.h"

namespace thimble::cli {
namespace {

std::string wav(const std::string& data, int64_t bits, int64_t encoding = 1, int64_t channels = 1, int64_t rate = 16000,
                const std::string& extension = "") {
  const int64_t frame = channels * bits / 8;
  const std::string format =
      packed({encoding, channels}, 2) + packed({rate, rate * frame}, 4) + packed({frame, bits}, 2) + extension;
  const std::string body = "WAVEfmt " + packed({std::ssize(format)}, 4) + format + "LIST" + packed({3}, 4) + "odd." +
                           "data" + packed({std::ssize(data)}, 4) + data;
  return "RIFF" + packed({std::ssize(body)}, 4) + body;
}

Tensor as_floats(const std::string& file, const Shape& dims, int rate = 0) {
  REQUIRE(is_wav(file));
  MediaChoice media;
  media.sample_rate = rate;
  return fit_sound(file, Input(DType::kFloat32, dims).slot(), media).tensor;
}

std::string tone(double hertz, int rate) {
  std::vector<float> samples(rate / 10);
  for (size_t time = 0; time < samples.size(); ++time) {
    samples[time] = static_cast<float>(std::sin(2 * std::numbers::pi * hertz * static_cast<double>(time) / rate));
  }
  return wav(bytes_of(samples), 32, 3, 1, rate);
}

TEST_CASE("sound: each way of saving gives the same samples") {
  const std::string plain = wav(packed({0, 1 << 14, -(1 << 15)}, 2), 16);
  const std::string extension = packed({22, 24, 4, 0, 1, 0, 0, 0, 0, 0, 0, 0}, 2);
  for (const std::string& file : {plain, wav(packed({128, 192, 0}, 1), 8), wav(packed({0, 1 << 30, INT32_MIN}, 4), 32),
                                  wav(packed({0, 1 << 22, -(1 << 23)}, 3), 24, 0xFFFE, 1, 16000, extension),
                                  wav(bytes_of<float>({0, 0.5, -1}), 32, 3), wav(bytes_of<double>({0, 0.5, -1}), 64, 3),
                                  wav(bytes_of<float>({1, -1, 1, 0, -1, -1}), 32, 3, 2),
                                  std::string(plain).replace(plain.find("data") + 4, 4, packed({-1}, 4))}) {
    check_near(as_floats(file, {-1}), {0, 0.5, -1}, 0);
  }
}

TEST_CASE("sound: it is cut, padded and laid out to fit") {
  const std::string stereo = wav(bytes_of<float>({1, 0, 0.5, 0, -1, 0, 1, 1}), 32, 3, 2);
  check_near(as_floats(stereo, {1, 3}), {0.5, 0.25, -0.5}, 0);
  check_near(as_floats(stereo, {-1, 5, 1}), {0.5, 0.25, -0.5, 1, 0}, 0);
  check_near(as_floats(stereo, {3, 2}), {1, 0, 0.5, 0, -1, 0}, 0);
  check_near(as_floats(stereo, {1, 2, 3}), {1, 0.5, -1, 0, 0, 0}, 0);
  CHECK(as_floats(stereo, {-1, -1}).shape == Shape{1, 4});
  check_near(fit_sound(stereo, Input(DType::kInt16, {4}).slot(), {}).tensor, {16384, 8192, -16384, 32767}, 0);
  check_fails("features", [&] { as_floats(stereo, {1, 49, 10, 1}); });
  check_fails("features", [&] { fit_sound(stereo, Input(DType::kInt8, {1, 1960}, 0.1F, -128).slot(), {}); });
}

TEST_CASE("sound: another rate is never guessed, and resampling keeps only what the new rate can hold") {
  check_fails("--sample-rate", [] { as_floats(tone(1000, 44100), {-1}); });
  const auto worst_gap = [](const std::string& file, const std::string& expected) {
    const Numbers got = numbers_of(as_floats(file, {-1}, 16000));
    const Numbers wanted = numbers_of(as_floats(expected, {-1}));
    REQUIRE(got.size() == wanted.size());
    double worst = 0;
    for (size_t time = 40; time < got.size() - 40; ++time) worst = std::max(worst, std::abs(got[time] - wanted[time]));
    return worst;
  };
  CHECK(worst_gap(tone(1000, 44100), tone(1000, 16000)) < 1e-3);
  CHECK(worst_gap(tone(1000, 8000), tone(1000, 16000)) < 1e-3);
  CHECK(worst_gap(tone(12000, 48000), tone(0, 16000)) < 1e-3);
}

TEST_CASE("sound: a bad file is refused with its cause") {
  check_fails("compressed", [] { read_wav(wav("ab", 8, 7)); });
  check_fails("damaged", [] { read_wav(wav("ab", 16, 1, 0)); });
  check_fails("no sound", [] { read_wav(wav("", 16)); });
  const std::string whole = wav("abcd", 16);
  for (size_t size = 12; size < whole.size(); ++size)
    check_fails("cut short", [&] { read_wav(whole.substr(0, size)); });
}

}  // namespace
}  // namespace thimble::cli
