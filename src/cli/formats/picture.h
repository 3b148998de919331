// PNG, JPEG and BMP files.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace thimble::cli {

bool is_picture(std::string_view bytes);

struct Size {
  bool operator==(const Size& other) const = default;

  int width = 0;
  int height = 0;
};

// When upright.
Size picture_size(std::string_view bytes);

// Upright and row by row. Each pixel is grey, or red, green and blue, and then its opacity, all from 0 to 1.
// With `crop`, the edges are cut so that nothing is stretched.
std::vector<float> read_picture(std::string_view bytes, Size size, int colours, bool crop);

}  // namespace thimble::cli
