// Small .thimble files for the tests of the public headers, which cannot include the library's own beside them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace api_test {

using File = std::vector<std::byte>;

// From float "x" (alias "features") [n, 2]: "twice" = 2x, then "next" = x + 1.
File arithmetic_model();
// "swapped" = float "x" [4] with its halves swapped, which cannot be done in place.
File swap_model();
// "total" = the sum of every float "x" [1] so far, starting from 10.
File counter_model();
// "real" = int8 "q" [2], whose scale is 0.5 and zero point 3.
File dequantize_model();
// "same" = string "text" of any shape.
File echo_model();
// "sums" = float "x" [1, depth] times a matrix of ones, which is float16 until it is cast.
File half_weights_model(int64_t outputs, int64_t depth);

// From the root of the checkout.
inline constexpr const char* kDigits = "examples/digits/digits.tflite";

// A file that lasts as long as this does.
class TemporaryFile {
 public:
  explicit TemporaryFile(const File& content);
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();
  const char* path() const { return path_.c_str(); }

 private:
  std::string path_;
};

File read_file(const char* path);

}  // namespace api_test
