// Operators on the bytes and code points of strings, which become arithmetic on those.
#include "import/common/checks.h"
#include "import/common/rows.h"
#include "import/common/slicing.h"
#include "import/common/text.h"
#include "import/common/unicode.h"
#include "import/tensorflow/mappings.h"
#include "import/tensorflow/ops/operands.h"

namespace thimble::tf {
namespace {

using lower::LetterCase;
using lower::Rows;

constexpr std::string_view kBase64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

lower::Units bytes_of(const Lowering& node) { return lower::decode_text(node.b, node.input(0), false); }

Values strings_like_input(const Lowering& node, Value units, const Rows& rows, bool is_utf8 = false) {
  return {lower::shaped_like(node.b, lower::encode_text(units, rows, is_utf8), node.input(0))};
}

// The rows of the bytes that start a character, or of all bytes, and where those are among all.
std::pair<Rows, Expr> counted_units(const Lowering& node, const lower::Units& bytes) {
  if (choice(node, "unit", {"BYTE", "UTF8_CHAR"}) == 0) return {bytes.rows, lower::places(node.b, bytes.values, 0)};
  const Value starts = !(bytes.values & 0xC0).equals(0x80);
  return {bytes.rows.keeping(starts), lower::true_places(node.b, starts)};
}

Values length(Lowering& node) {
  return {lower::shaped_like(node.b, counted_units(node, bytes_of(node)).first.lengths(), node.input(0))};
}

Values substring(Lowering& node) {
  Builder& b = node.b;
  const lower::Units bytes = bytes_of(node);
  const auto [units, offsets] = counted_units(node, bytes);
  const Value source =
      b.broadcast(lower::shaped_like(b, lower::count_up(b, units.count()), node.input(0)), b.shape(node.input(1)));
  const auto for_each = [&](Value given) {
    return Expr(b, lower::index_vector(b, b.broadcast(given, b.shape(source))));
  };
  const Expr row = for_each(source);
  const Expr size = lower::pick(b, units.lengths(), row);
  const Expr position = for_each(node.input(1));
  const Expr wanted = for_each(node.input(2));
  const Expr first = position.unless(position < 0, position + size);
  lower::require(b, (first >= 0) & (first <= size), "a position is past the end of its string");
  const Expr negative_count = node.text("unit", "BYTE") == "BYTE" ? size - first : size.with(0);
  const Expr count = wanted.min(size - first).unless(wanted < 0, negative_count);

  const Value all_offsets = b.concat({offsets, b.dim(bytes.values, 0)}, 0);
  const auto byte_of = [&, &rows = units](Expr unit) {
    return lower::pick(b, all_offsets, lower::pick(b, rows.splits, row) + unit)
        .min(lower::pick(b, bytes.rows.splits, row + 1));
  };
  const Expr start = byte_of(first);
  const Rows cut = Rows::from_lengths(b, byte_of(first + count) - start);
  return {lower::shaped_like(
      b, lower::encode_text(b.gather(bytes.values, cut.spread(start) + cut.places()), cut, false), source)};
}

template <LetterCase kTo>
Values change_case(Lowering& node) {
  if (choice(node, "encoding", {"", "utf-8"}) == 1) return {lower::change_unicode_case(node.b, node.input(0), kTo)};
  const auto [from, to] = kTo == LetterCase::kLower ? std::pair('A', 'a') : std::pair('a', 'A');
  const lower::Units bytes = bytes_of(node);
  const Expr x = bytes.values;
  return strings_like_input(node, x.unless((x >= from) & (x < from + 26), x + (to - from)), bytes.rows);
}

// Reads rows of `from`-bit numbers as the `to`-bit numbers of other rows, high bits first, with zeros past the end.
Expr regroup_bits(Expr numbers, const Rows& rows, int from, const Rows& wanted, int to) {
  Builder& b = rows.b;
  const Value padded = b.concat({b.ints({0}), numbers}, 0);
  const Expr bit = wanted.places() * to;
  const auto number = [&](int ahead) {
    const Expr place = bit / from + ahead;
    return lower::pick(b, padded,
                       (wanted.spread(rows.splits) + place + 1).unless(place >= wanted.spread(rows.lengths()), 0));
  };
  const Expr pair = number(0) * (1 << from) + number(1);
  return pair.apply(BinaryFn::kShiftRight, -(bit % from) + (2 * from - to)) & ((1 << to) - 1);
}

Values encode_base64(Lowering& node) {
  Builder& b = node.b;
  const lower::Units bytes = bytes_of(node);
  const Expr used = (bytes.rows.lengths() * 4 + 2) / 3;
  const Rows rows = Rows::from_lengths(b, node.flag("pad") ? (used + 3) / 4 * 4 : used);
  const Expr letters =
      lower::pick(b, b.ints({kBase64.begin(), kBase64.end()}), regroup_bits(bytes.values, bytes.rows, 8, rows, 6));
  return strings_like_input(node, letters.unless(rows.places() >= rows.spread(used), '='), rows);
}

Values decode_base64(Lowering& node) {
  Builder& b = node.b;
  const lower::Units bytes = bytes_of(node);
  Dims table(256, -1);
  for (size_t index = 0; index < kBase64.size(); ++index) table[kBase64[index]] = static_cast<int64_t>(index);
  const Expr is_last = bytes.rows.places() + 2 >= bytes.rows.spread(bytes.rows.lengths());
  const Value is_digit = !(bytes.values.equals('=') & is_last);
  const Expr digits = lower::pick(b, b.ints(table), lower::keep(b, bytes.values, is_digit));
  const Rows given = bytes.rows.keeping(is_digit);
  lower::require(b, b.concat({digits >= 0, !(given.lengths() % 4).equals(1)}, 0), "a string is not web-safe base64");
  const Rows rows = Rows::from_lengths(b, given.lengths() * 3 / 4);
  return strings_like_input(node, regroup_bits(digits, given, 6, rows, 8), rows);
}

// Bytes that lie end to end, `width` for each string, as numbers.
Value as_numbers(const Lowering& node, Value bytes, Expr width) {
  Builder& b = node.b;
  const DType type = node.type("out_type");
  const auto size = static_cast<int64_t>(element_size(type));
  Value numbers = bytes;
  if (size > 1) {
    numbers = b.reshape(bytes, Dims{-1, type == DType::kComplex64 ? size / 2 : size});
    if (!node.flag("little_endian", true)) numbers = lower::reverse(b, numbers, b.ints({1}));
    numbers = b.emit(Op::kBitcast, {}, {b.reshape(numbers, Dims{-1, size})}, type);
  }
  const Value shape = b.concat({b.shape(node.input(0)), (width / static_cast<double>(size)).flat()}, 0);
  return b.reshape(b.cast(numbers, type), shape);
}

Values decode_raw(Lowering& node) {
  const lower::Units bytes = lower::decode_text(node.b, node.input(0), false, DType::kUInt8);
  const Expr width = bytes.rows.longest();
  lower::require(node.b, bytes.rows.lengths().equals(width), "the strings differ in length");
  return {as_numbers(node, bytes.values, width)};
}

Values decode_padded(Lowering& node) {
  Builder& b = node.b;
  const lower::Units bytes = lower::decode_text(b, node.input(0), false, DType::kUInt8);
  const Expr width = operand(node, 1).reshape({});
  const Expr place(b, lower::count_up(b, width));
  const Expr source =
      (bytes.rows.starts().unsqueeze({1}) + place + 1).unless(place >= bytes.rows.lengths().unsqueeze({1}), 0);
  return {as_numbers(node, b.gather(b.concat({b.ints({0}, DType::kUInt8), bytes.values}, 0), source.flat()), width)};
}

void require_utf8(const Lowering& node, const char* attribute) {
  const std::string name = node.text(attribute);
  if (name != "UTF-8" && name != "utf-8" && name != "UTF8" && name != "utf8") node.refuse("the encoding " + name);
}

// Replaces, drops or refuses the code points that are bad.
lower::Units mended(const Lowering& node, const lower::Units& units, Expr is_bad) {
  const size_t errors = choice(node, "errors", {"replace", "ignore", "strict"});
  const Value is_good = !is_bad;
  if (errors == 2) lower::require(node.b, is_good, "the text is not valid Unicode");
  if (errors != 1)
    return {units.values.unless(is_bad, int_attribute(node, "replacement_char", 0xFFFD)), units.rows, units.offsets};
  return {lower::keep(node.b, units.values, is_good), units.rows.keeping(is_good),
          lower::keep(node.b, units.offsets, is_good)};
}

lower::Units code_points(const Lowering& node) {
  require_utf8(node, "input_encoding");
  const lower::Units units = lower::decode_text(node.b, node.input(0), true);
  return mended(node, units, units.values < (node.flag("replace_control_characters") ? ' ' : 0));
}

Values unicode_decode(Lowering& node) {
  const lower::Units units = code_points(node);
  return {units.rows.splits.to(node.type("Tsplits", DType::kInt64)), units.values, units.offsets.to(DType::kInt64)};
}

Values unicode_transcode(Lowering& node) {
  require_utf8(node, "output_encoding");
  const lower::Units units = code_points(node);
  return strings_like_input(node, units.values, units.rows, true);
}

Values unicode_encode(Lowering& node) {
  require_utf8(node, "output_encoding");
  const Expr x = operand(node, 0);
  const Expr is_bad = (x < 0) | (x > 0x10FFFF) | ((x >= 0xD800) & (x <= 0xDFFF));
  const lower::Units units = mended(node, {x, Rows::from_splits(node.b, node.input(1)), x}, is_bad);
  return {lower::encode_text(units.values, units.rows, true)};
}

constexpr Mapping kMappings[] = {
    {"DecodeBase64", decode_base64},
    {"DecodePaddedRaw", decode_padded},
    {"DecodeRaw", decode_raw},
    {"EncodeBase64", encode_base64},
    {"StringLength", length},
    {"StringLower", change_case<LetterCase::kLower>},
    {"StringUpper", change_case<LetterCase::kUpper>},
    {"Substr", substring},
    {"UnicodeDecode", unicode_decode, "row_splits char_values"},
    {"UnicodeDecodeWithOffsets", unicode_decode, "row_splits char_values char_to_byte_starts"},
    {"UnicodeEncode", unicode_encode},
    {"UnicodeTranscode", unicode_transcode},
};

}  // namespace

Mappings character_mappings() { return kMappings; }

}  // namespace thimble::tf
