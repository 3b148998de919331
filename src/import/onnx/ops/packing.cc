// Pack and Unpack, which keep small codes in a stream of bits.
#include <bit>

#include "import/common/arranging.h"
#include "import/onnx/mappings.h"

namespace thimble::onnx {
namespace {

// Each group of codes is the digits of one number.
struct Grouping {
  explicit Grouping(const Lowering& node) {
    const bool has_bits = node.has("bits");
    const int64_t bits = node.integer("bits", 1);
    expect(bits >= 1 && bits <= 8, "{} bits are out of range", bits);
    radix = has_bits ? int64_t{1} << bits : node.integer("radix");
    size = has_bits ? 1 : node.integer("group_size");
    expect(radix >= 2 && radix <= 256 && size >= 1, "a radix of {} or a group of {} is out of range", radix, size);
    int64_t numbers = 1;
    for (int64_t digit = 0; digit < size; ++digit, numbers *= radix)
      expect(numbers <= INT64_MAX / radix, "a group does not fit 63 bits");
    width = static_cast<int64_t>(std::bit_width(static_cast<uint64_t>(numbers - 1)));
  }

  int64_t radix;
  int64_t size;
  int64_t width;  // in bits
};

Value powers(Builder& b, int64_t radix, int64_t count) {
  Dims values = {1};
  while (std::ssize(values) < count) values.push_back(values.back() * radix);
  return b.ints(values, DType::kInt64);
}

// These two work along the last axis, on int64, with the lowest digit first. The last number is filled out with zeros.
Expr from_digits(Builder& b, Expr digits, int64_t radix, int64_t count) {
  const Expr length(b, b.dim(digits, -1));
  const Expr numbers = (length + (count - 1)) / count;
  const Value whole = lower::pad_axis(b, digits, -1, b.ints({0}), numbers * count - length);
  const Expr grouped(b, b.reshape(whole, b.concat({lower::dims_of(b, digits, 0, -1), numbers, b.ints({count})}, 0)));
  return (grouped * powers(b, radix, count)).reduce(ReduceFn::kSum, {-1});
}

Expr to_digits(Builder& b, Expr numbers, int64_t radix, int64_t count) {
  const Value digits = numbers.column() / powers(b, radix, count) % radix;
  return {b, b.reshape(digits, b.concat({lower::dims_of(b, numbers, 0, -1), Expr(b, b.dim(numbers, -1)) * count}, 0))};
}

int64_t bits_of(DType word) {
  expect(word == DType::kUInt8 || word == DType::kUInt32, "words must be uint8 or uint32, not {}", word);
  return 8 * static_cast<int64_t>(element_size(word));
}

Expr rows_of(const Lowering& node) {
  return Expr(node.b, lower::move_axis(node.b, node.input(0), node.small("axis", -1), -1)).to(DType::kInt64);
}

Operands pack(Lowering& node) {
  Builder& b = node.b;
  const Grouping group(node);
  const DType word = node.dtype("output_type", DType::kUInt8);
  const Expr bits = to_digits(b, from_digits(b, rows_of(node), group.radix, group.size), 2, group.width);
  return {lower::move_axis(b, from_digits(b, bits, 2, bits_of(word)).to(word), -1, node.small("axis", -1))};
}

Operands unpack(Lowering& node) {
  Builder& b = node.b;
  const Grouping group(node);
  const Expr bits = to_digits(b, rows_of(node), 2, bits_of(node.element(0)));
  const Expr codes = to_digits(b, from_digits(b, bits, 2, group.width), group.radix, group.size).to(DType::kUInt8);
  return {lower::move_axis(b, b.gather(codes, lower::count_up(b, node.input(1)), -1), -1, node.small("axis", -1))};
}

constexpr Mapping kMappings[] = {{"Pack", pack}, {"Unpack", unpack}};

}  // namespace

Mappings packing_mappings() { return kMappings; }

}  // namespace thimble::onnx
