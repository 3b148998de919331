// .npy files, and the types that they may stand in for.
#include "cli/formats/npy.h"

#include "cli/convert.h"
#include "cli/files.h"

namespace thimble::cli {
namespace {

using namespace std::string_literals;

std::string npy(const std::string& descr, const std::string& shape, const std::string& data, bool is_fortran = false,
                int version = 1) {
  const std::string header =
      "{'descr': " + descr + ", 'fortran_order': " + (is_fortran ? "True" : "False") + ", 'shape': " + shape + ", }\n";
  return "\x93NUMPY" + packed({version}, 2) + packed({std::ssize(header)}, version == 1 ? 2 : 4) + header + data;
}

std::string_view string_at(const Tensor& tensor, int index) { return view_of(tensor.as<String>()[index]); }

TEST_CASE("npy: order, byte order and version do not change the values") {
  const Numbers expected = {1, 2, 3, 4, 5, -6};
  for (const std::string& file : {npy("'<i2'", "(2, 3)", packed({1, 2, 3, 4, 5, -6}, 2)),
                                  npy("'>i4'", "(2L, 3L)", packed({1, 2, 3, 4, 5, -6}, 4, true), false, 2),
                                  npy("'>i8'", "(2, 3)", packed({1, 4, 2, 5, 3, -6}, 8, true), true, 3)}) {
    CHECK(read_npy(file).shape == Shape{2, 3});
    CHECK(numbers_of(read_npy(file)) == expected);
  }
  CHECK(numbers_of(read_npy(npy("'|u1'", "(2, 2, 2)", packed({0, 4, 2, 6, 1, 5, 3, 7}, 1), true))) ==
        Numbers{0, 1, 2, 3, 4, 5, 6, 7});
}

TEST_CASE("npy: complex numbers swap each part, and narrow") {
  const std::string one_and_minus_two = bytes_of<float>({1, -2});
  for (const std::string& file : {npy("'>c8'", "()", packed({0x3F800000, 0xC0000000}, 4, true)),
                                  npy("'<c16'", "()", bytes_of<double>({1, -2}))}) {
    CHECK(std::string(read_npy(file).as<char>(), 8) == one_and_minus_two);
  }
}

TEST_CASE("npy: strings lose only trailing NULs, and dtype U becomes UTF-8") {
  const Tensor bytes = read_npy(npy("'|S4'", "(2,)", "a\0b\0\0\0\0\0"s));
  CHECK(string_at(bytes, 0) == "a\0b"s);
  CHECK(string_at(bytes, 1).empty());
  CHECK(write_npy(bytes).ends_with("\na\0b\0\0\0"s));
  CHECK(string_at(read_npy(npy("'>U5'", "()", packed({'a', 0xE9, 0x732B, 0x1F431, 0}, 4, true))), 0) == "aé猫🐱");
}

TEST_CASE("npy: every type and rank is read as it was written") {
  for (unsigned code = 0; code < kDTypeCount; ++code) {
    const auto type = static_cast<DType>(code);
    for (const Shape& shape : {Shape{}, Shape{3}, Shape{2, 0}, Shape{1, 2, 3}}) {
      const Tensor tensor = random_input(Input(type, shape).slot(), shape);
      const std::string file = write_npy(tensor);
      CHECK((file.find('\n') + 1) % 64 == 0);
      const Tensor read = to_type(read_npy(file), type);
      CHECK(read.shape == shape);
      CHECK(write_npy(read) == file);
      if (is_real(type)) CHECK(numbers_of(read) == numbers_of(tensor));
    }
  }
}

TEST_CASE("npy: a bad file is refused with its cause") {
  check_fails("Python objects", [] { read_npy(npy("'|O'", "(1,)", "12345678")); });
  check_fails("records", [] { read_npy(npy("[('a', '<f4')]", "(1,)", "1234")); });
  check_fails("M8", [] { read_npy(npy("'<M8[s]'", "(1,)", "12345678")); });
  check_fails("damaged", [] { read_npy(npy("'<f4'", "(-1,)", "1234")); });
  check_fails("elements", [] { read_npy(npy("'<f4'", "(4294967296, 4294967296)", "")); });
  check_fails("cut short", [] { read_npy(npy("'<f4'", "(2000000000,)", "1234")); });
  const std::string whole = npy("'<f4'", "(2,)", "12345678");
  for (size_t size = 6; size < whole.size(); ++size) check_fails("cut short", [&] { read_npy(whole.substr(0, size)); });
}

TEST_CASE("npy: NumPy's default types narrow only if no value is harmed") {
  const auto doubles = [](const Numbers& values) { return read_npy(npy("'<f8'", "(2,)", bytes_of(values))); };
  const auto longs = [](int64_t value) { return read_npy(npy("'<i8'", "()", packed({value}, 8))); };
  CHECK(numbers_of(to_type(doubles({0.1, -INFINITY}), DType::kFloat32)) == Numbers{0.1F, -INFINITY});
  CHECK(numbers_of(to_type(longs(INT32_MIN), DType::kInt32)) == Numbers{INT32_MIN});
  check_fails("element 1 is too large", [&] { to_type(doubles({0, 1e39}), DType::kFloat32); });
  check_fails("cannot hold 2147483648", [&] { to_type(longs(int64_t{1} << 31), DType::kInt32); });
  check_fails("cannot hold -1", [&] { to_type(longs(-1), DType::kUInt8); });
  check_fails("float64, but the model takes int8", [&] { to_type(doubles({0, 1}), DType::kInt8); });
  check_fails("uint8, but the model takes float32", [] { to_type(make_tensor(DType::kUInt8, {1}), DType::kFloat32); });
}

}  // namespace
}  // namespace thimble::cli
