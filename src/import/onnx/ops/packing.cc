// Operators on codes that are narrower than a byte.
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

// One of GGUF's formats with 32 elements to a block: a scale, perhaps a minimum and a fifth bit for each, and the
// codes.
struct BlockFormat {
  int bits = 4;
  bool has_minimum = false;   // if not, the codes are centred on zero
  Dims levels = {};           // what each code stands for, if not itself
  bool has_exponent = false;  // the scale is a byte that holds a power of two, rather than a float16
};

BlockFormat block_format(const Lowering& node) {
  return node.choice<BlockFormat>(
      "format",
      {{"gguf:q4_0", {4}},
       {"gguf:q4_1", {4, true}},
       {"gguf:q5_0", {5}},
       {"gguf:q5_1", {5, true}},
       {"gguf:q8_0", {8}},
       {"gguf:iq4_nl", {.levels = {-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113}}},
       {"gguf:mxfp4", {.levels = {0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12}, .has_exponent = true}}});
}

Operands dequantize_packed(Lowering& node) {
  Builder& b = node.b;
  const BlockFormat format = block_format(node);
  const Value blocks = b.reshape(
      node.input(0), Dims{-1, (format.has_exponent ? 1 : 2) + (format.has_minimum ? 2 : 0) + 4 * format.bits});
  int64_t taken = 0;
  const auto take = [&](int64_t bytes) {
    taken += bytes;
    return Expr(b, b.slice(blocks, 1, taken - bytes, taken));
  };
  const auto take_half = [&] {
    return Expr(b, b.emit(Op::kBitcast, {}, {take(2)}, DType::kFloat16)).to(DType::kFloat32).column();
  };
  const Expr scale =
      format.has_exponent
          ? Expr(b, b.scalar(2, DType::kFloat64)).apply(BinaryFn::kPower, take(1).to(DType::kInt32) - 128)
          : take_half();
  const Value minimum = format.has_minimum ? Value(take_half()) : kAbsent;
  Value levels = kAbsent;
  if (format.bits == 8) {
    levels = take(32).to(DType::kInt8);
  } else {
    const Value fifth_bits =
        format.bits == 5 ? Value(to_digits(b, take(4).to(DType::kInt64), 2, 8) * 16) : b.scalar(0, DType::kInt64);
    const Expr pairs = take(16).to(DType::kInt64);
    const Expr codes = Expr(b, b.concat({pairs % 16, pairs / 16}, 1)) + fifth_bits;
    levels = format.levels.empty() ? Value(codes - (format.has_minimum ? 0 : 1 << (format.bits - 1)))
                                   : b.gather(b.ints(format.levels), codes);
  }
  const Expr real = Expr(b, levels).to(DType::kFloat32) * scale;
  return {typed(b, (minimum != kAbsent ? real + minimum : real).reshape(node.integers("shape")),
                node.dtype("output_dtype", DType::kFloat32))};
}

constexpr Mapping kMappings[] = {{"DequantizePacked", dequantize_packed}, {"Pack", pack}, {"Unpack", unpack}};

}  // namespace

Mappings packing_mappings() { return kMappings; }

}  // namespace thimble::onnx
