// Pictures as people save them, fitted to inputs.
#include "cli/formats/picture.h"

#include "cli/files.h"

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#include <stb/stb_image_write.h>

namespace thimble::cli {
namespace {

using namespace std::string_literals;
using Samples = std::vector<int64_t>;

enum ColourType : uint8_t { kGrey = 0, kRgb = 2, kPalette = 3, kRgba = 6 };

// The checksums are left zero, as the decoder does not read them.
std::string chunk(const std::string& name, const std::string& body) {
  return packed({std::ssize(body)}, 4, true) + name + body + packed({0}, 4);
}

std::string png(Size size, ColourType type, const Samples& samples, const std::string& chunks = "", int depth = 8) {
  const std::string bytes = packed(samples, depth / 8, true);
  const size_t row_bytes = bytes.size() / size.height;
  std::string rows;
  for (size_t start = 0; start < bytes.size(); start += row_bytes) rows += '\0' + bytes.substr(start, row_bytes);
  const std::string stored = "\x78\x01\x01" + packed({std::ssize(rows), ~std::ssize(rows)}, 2) + rows + packed({0}, 4);
  return "\x89PNG\r\n\x1A\n" +
         chunk("IHDR", packed({size.width, size.height}, 4, true) + packed({depth, type, 0, 0, 0}, 1)) + chunks +
         chunk("IDAT", stored) + chunk("IEND", "");
}

void append(void* file, void* bytes, int count) {
  static_cast<std::string*>(file)->append(static_cast<char*>(bytes), count);
}

std::string bmp(Size size, const Samples& rgb) {
  std::string file;
  stbi_write_bmp_to_func(append, &file, size.width, size.height, 3, packed(rgb, 1).data());
  return file;
}

std::string jpeg(Size size, const Samples& grey) {
  std::string file;
  stbi_write_jpg_to_func(append, &file, size.width, size.height, 1, packed(grey, 1).data(), 100);
  return file;
}

std::string exif(int orientation, bool is_big) {
  return (is_big ? "MM" : "II") + packed({42}, 2, is_big) + packed({8}, 4, is_big) + packed({1, 0x112, 3}, 2, is_big) +
         packed({1}, 4, is_big) + packed({orientation, 0, 0, 0}, 2, is_big);
}

Tensor as_bytes(const std::string& file, const Shape& dims, const MediaChoice& media = {}) {
  REQUIRE(is_picture(file));
  return fit_picture(file, Input(DType::kUInt8, dims).slot(), media).tensor;
}

// Red, green, blue and white.
Samples corners() { return {255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 255}; }

TEST_CASE("picture: each way of saving gives the same pixels") {
  const Samples rgb = corners();
  Samples deep = rgb;
  for (int64_t& sample : deep) sample *= 257;
  const std::string palette = chunk("PLTE", packed({9, 9, 9, 255, 0, 0, 0, 255, 0, 0, 0, 255}, 1));
  std::string top_down = bmp({2, 2}, {0, 0, 255, 255, 255, 255, 255, 0, 0, 0, 255, 0});
  top_down.replace(22, 4, packed({-2}, 4));
  for (const std::string& file : {png({2, 2}, kRgb, rgb), png({2, 2}, kRgb, deep, "", 16), bmp({2, 2}, rgb), top_down,
                                  png({2, 2}, kPalette, {1, 2, 3, 0}, palette + chunk("tRNS", "\0"s)),
                                  png({2, 2}, kRgba, {255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 7, 7, 7, 0})}) {
    check_near(as_bytes(file, {1, 2, 2, 3}), {rgb.begin(), rgb.end()}, 0);
  }
  check_near(as_bytes(png({2, 2}, kGrey, {1, 2, 3, 4}), {2, 2, 3}), {1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4}, 0);
}

TEST_CASE("picture: all eight EXIF orientations come out upright") {
  // How [[10, 50, 90], [130, 170, 210]] is stored under each.
  const Samples stored[] = {{10, 50, 90, 130, 170, 210}, {90, 50, 10, 210, 170, 130}, {210, 170, 130, 90, 50, 10},
                            {130, 170, 210, 10, 50, 90}, {10, 130, 50, 170, 90, 210}, {90, 210, 50, 170, 10, 130},
                            {210, 90, 170, 50, 130, 10}, {130, 10, 170, 50, 210, 90}};
  for (int code = 1; code <= 8; ++code) {
    CAPTURE(code);
    const Size size = code < 5 ? Size{3, 2} : Size{2, 3};
    const std::string segment = "Exif\0\0"s + exif(code, true);
    for (const std::string& file :
         {png(size, kGrey, stored[code - 1], chunk("eXIf", exif(code, false))),
          jpeg(size, stored[code - 1]).insert(20, "\xFF\xE1" + packed({std::ssize(segment) + 2}, 2, true) + segment)}) {
      const Tensor upright = as_bytes(file, {-1, -1, -1, 1});
      CHECK(upright.shape == Shape{1, 2, 3, 1});
      check_near(upright, {10, 50, 90, 130, 170, 210}, 2);
    }
  }
}

TEST_CASE("picture: the input's shape decides the layout") {
  const std::string file = png({2, 2}, kRgb, corners());
  check_near(as_bytes(file, {1, 3, 2, 2}), {255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255}, 0);
  check_near(as_bytes(file, {2, 2, 4}), {255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 255, 255, 255, 255}, 0);
  // Luma is 0.299 R + 0.587 G + 0.114 B.
  for (const Shape& grey : {Shape{2, 2}, Shape{1, 2, 2}, Shape{-1, 2, 2, 1}, Shape{1, 1, 2, 2}, Shape{-1, 4}}) {
    check_near(as_bytes(file, grey), {76.2, 149.7, 29.1, 255}, 1.2);
  }
  MediaChoice media;
  media.bgr = true;
  check_near(as_bytes(file, {2, 2, 3}, media), {0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 255}, 0);
  for (const Shape& other : {Shape{}, Shape{1, 10}, Shape{1, 1, 257}, Shape{1, 8, 8, 16}}) {
    check_fails("a picture does not fit", [&] { as_bytes(file, other); });
  }
}

TEST_CASE("picture: the input's type decides the range, unless it is set") {
  const std::string file = png({2, 2}, kGrey, {0, 51, 204, 255});
  const auto fit = [&](const Input& input, const MediaChoice& media = {}) {
    return fit_picture(file, input.slot(), media);
  };
  check_near(fit({DType::kInt8, {2, 2}, 0.0078F, -1}).tensor, {-128, -77, 76, 127}, 0);
  check_near(fit({DType::kUInt8, {2, 2}, 0.0078F, 127}).tensor, {0, 51, 204, 255}, 0);
  check_near(fit({DType::kInt32, {2, 2}}).tensor, {0, 51, 204, 255}, 0);
  check_near(fit({DType::kFloat32, {2, 2}}).tensor, {0, 0.2, 0.8, 1}, 1e-6);
  const Fitted colour = fit({DType::kFloat32, {2, 2, 3}});
  CHECK(numbers_of(colour.tensor)[3] == doctest::Approx(-0.6));
  CHECK(colour.remark.find("from -1 to 1") != std::string::npos);
  CHECK(numbers_of(fit({DType::kFloat32, {1, 3, 224, 224}}).tensor).back() == doctest::Approx((1 - 0.406) / 0.225));

  MediaChoice media;
  media.pixels = {255, 0};
  check_near(fit({DType::kFloat32, {2, 2}}, media).tensor, {255, 204, 51, 0}, 1e-4);
  CHECK(fit({DType::kInt8, {2, 2}, 0.0078F, -1}, media).remark.find("clipped") != std::string::npos);
  media = {{}, {0.2}, {0.5}};
  check_near(fit({DType::kFloat32, {2, 2}}, media).tensor, {-0.4, 0, 1.2, 1.6}, 1e-6);
}

TEST_CASE("picture: shrinking averages, and a flat picture stays flat at any size") {
  Samples stripes(size_t{200} * 200);
  for (size_t index = 0; index < stripes.size(); index += 2) stripes[index] = 200;
  check_near(as_bytes(png({200, 200}, kGrey, stripes), {7, 7}), Numbers(49, 100), 4);
  for (int from = 1; from < 200; from += 7) {
    const std::string file = png({from, 3}, kGrey, Samples(static_cast<size_t>(from) * 3, 77));
    for (int to = 2; to < 100; to += 9)
      check_near(as_bytes(file, {2, to}), Numbers(static_cast<size_t>(to) * 2, 77), 0);
  }
}

TEST_CASE("picture: cropping keeps the middle") {
  MediaChoice media;
  media.crop = true;
  check_near(as_bytes(png({4, 2}, kGrey, {1, 2, 3, 4, 5, 6, 7, 8}), {2, 2}, media), {2, 3, 6, 7}, 0);
}

TEST_CASE("picture: a file that is cut short or too large is refused") {
  for (const std::string& file :
       {png({8, 8}, kGrey, Samples(64, 9)), bmp({8, 8}, Samples(192, 9)), jpeg({8, 8}, Samples(64, 9))}) {
    for (size_t size = 18; size < file.size(); ++size) {
      check_fails("the picture", [&] { as_bytes(file.substr(0, size), {2, 2}); });
    }
  }
  check_fails("the limit", [] { as_bytes(bmp({2, 2}, corners()).replace(18, 8, packed({20000, 20000}, 4)), {2, 2}); });
}

}  // namespace
}  // namespace thimble::cli
