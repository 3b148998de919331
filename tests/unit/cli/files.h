// What the tests of the command's files share.
#pragma once

#include <doctest/doctest.h>

#include "cli/inputs.h"
#include "ops/elements.h"
#include "support/runner.h"

namespace thimble::cli {

using Numbers = std::vector<double>;

// Each number in `size` bytes.
inline std::string packed(const std::vector<int64_t>& numbers, int size, bool is_big_endian = false) {
  std::string bytes;
  for (const int64_t number : numbers) {
    for (int place = 0; place < size; ++place) {
      bytes += static_cast<char>(number >> (8 * (is_big_endian ? size - 1 - place : place)));
    }
  }
  return bytes;
}

template <class T>
std::string bytes_of(const std::vector<T>& elements) {
  return {reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(T)};
}

// As stored, whatever the quantization.
inline Numbers numbers_of(const Tensor& tensor) {
  Numbers numbers;
  for (int64_t index = 0; index < tensor.elements(); ++index) {
    numbers.push_back(is_float(tensor.type) ? load_real(tensor, index) : static_cast<double>(load_int(tensor, index)));
  }
  return numbers;
}

inline void check_near(const Tensor& tensor, const Numbers& expected, double tolerance) {
  const Numbers numbers = numbers_of(tensor);
  REQUIRE(numbers.size() == expected.size());
  for (size_t index = 0; index < numbers.size(); ++index) {
    INFO("element ", index, " is ", numbers[index], ", not ", expected[index]);
    REQUIRE(std::abs(numbers[index] - expected[index]) <= tolerance);
  }
}

inline void check_fails(const char* words, const std::function<void()>& action) {
  const std::string message = test::error_of(action);
  INFO("the message is: ", message);
  CHECK(message.find(words) != std::string::npos);
}

// A model's input.
struct Input {
  Input(DType type, const Shape& dims, float step = 0, int32_t zero = 0) : scale(step), zero_point(zero) {
    port.names = names;
    port.has_rank = true;
    port.dims = dims;
    tensor.type = type;
    if (scale != 0) tensor.quantization = {&scale, &zero_point, 1};
  }
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

  Slot slot() const { return {port, tensor}; }

  const char* names[1] = {"input"};
  float scale;
  int32_t zero_point;
  Port port;
  TensorDecl tensor;
};

}  // namespace thimble::cli
