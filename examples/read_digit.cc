// Draws an eight and has the digits model read it, through the C++ header.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <thimble/thimble.hpp>

namespace {

// Two rings, one above the other.
std::vector<float> draw_eight(int64_t height, int64_t width) {
  std::vector<float> picture;
  for (int64_t y = 0; y < height; ++y) {
    for (int64_t x = 0; x < width; ++x) {
      const float from_centre = std::hypot(0.8F * (x - 0.5F * width), std::abs(y - 0.5F * height) - 5);
      picture.push_back(std::clamp(1.75F - std::abs(from_centre - 5), 0.0F, 1.0F));
    }
  }
  return picture;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::fprintf(stderr, "usage: %s digits.tflite\n", argv[0]);
    return 2;
  }
  const thimble::Model model(argv[1]);
  thimble::Session session(model, {.threads = 2});

  const auto shape = model.input("picture").shape();
  const std::vector<float> picture = draw_eight(shape[1], shape[2]);
  session.set_input("picture", picture);
  session.run();

  const auto probabilities = session.output(0).as<float>();
  const auto best = std::ranges::max_element(probabilities);
  std::printf("%td (%.0f%%)\n", best - probabilities.begin(), 100 * *best);
  return 0;
} catch (const thimble::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
