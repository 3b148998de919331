// Has the digits model read a two, through the C++ header.
#include <algorithm>
#include <cstdio>
#include <thimble/thimble.hpp>

namespace {

// clang-format off
constexpr std::string_view kTwo[] = {
    "        ",
    "  ###   ",
    " #   #  ",
    "     #  ",
    "   ##   ",
    "  #     ",
    " #####  ",
    "        ",
};
// clang-format on

std::vector<float> draw_two(int64_t height, int64_t width) {
  std::vector<float> picture;
  for (int64_t y = 0; y < height; ++y) {
    for (int64_t x = 0; x < width; ++x) picture.push_back(kTwo[y * 8 / height][x * 8 / width] == '#' ? 1 : 0);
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
  const std::vector<float> picture = draw_two(shape[1], shape[2]);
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
