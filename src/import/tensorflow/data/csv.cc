// DecodeCSV, as arithmetic on the records' bytes.
#include "import/common/checks.h"
#include "import/common/text.h"
#include "import/tensorflow/mappings.h"
#include "import/tensorflow/ops/operands.h"

namespace thimble::tf {
namespace {

using lower::Rows;

// The text of every field, and which belong to each record.
std::pair<Expr, Rows> split_fields(const Lowering& node) {
  Builder& b = node.b;
  const std::string given = node.text("field_delim", ",");
  expect(given.size() == 1, "the delimiter must be one character");
  const int delimiter = static_cast<uint8_t>(given[0]);
  // With one more, each field ends in a delimiter.
  const Value ended = lower::join_each(b, {node.input(0), lower::text_constant(b, given)}, lower::text_constant(b, ""));
  const lower::Units bytes = lower::decode_text(b, ended, false);
  const Expr x = bytes.values;
  const int quote = node.flag("use_quote_delim", true) ? '"' : -1;
  const Expr is_quote = x.equals(quote);
  const Rows quotes = Rows::from_lengths(b, is_quote.to(DType::kInt32));
  const Expr is_quoted = (quotes.starts() % 2).equals(1);
  const Value padded = b.concat({b.ints({delimiter}), x, b.ints({delimiter})}, 0);
  const Expr previous(b, b.slice(padded, 0, 0, -2));
  const Expr outer = previous.unless(is_quoted, b.slice(padded, 0, 2, Builder::kEnd));
  lower::require(b, (!is_quote) | outer.equals(delimiter) | outer.equals(quote), "a field has a stray quote");
  lower::require(b, (lower::pick(b, quotes.splits, bytes.rows.splits) % 2).equals(0), "a quote is not closed");
  lower::require(b, is_quoted | !(x.equals('\n') | x.equals('\r')), "a field with no quotes has a line break");

  const Expr ends = x.equals(delimiter) & !is_quoted;
  const Expr is_doubled = (!is_quoted) & previous.equals(quote);
  const Value is_text = (!ends) & ((!is_quote) | is_doubled);
  const Rows fields = Rows::from_splits(b, b.concat({b.ints({0}), lower::true_places(b, ends) + 1}, 0));
  return {lower::encode_text(lower::keep(b, x, is_text), fields.keeping(is_text), false), bytes.rows.keeping(ends)};
}

// A column that has no default is required.
Value read_column(const Lowering& node, Expr texts, Expr fallback) {
  Builder& b = node.b;
  const Expr is_given =
      !(texts.equals(lower::text_constant(b, "")) | texts.equals(lower::text_constant(b, node.text("na_value", ""))));
  lower::require(b, is_given | (fallback.size(0) > 0), "a required field is empty");
  if (fallback.type() != DType::kString) {
    texts = lower::map_elements(b, Op::kParseNumber, {}, {texts.where(is_given, lower::text_constant(b, "0"))},
                                fallback.type());
  }
  const Expr spare = fallback.with(lower::zero(b, fallback.type())).flat();
  return texts.where(is_given, Expr(b, b.concat({fallback, spare}, 0)).at(0));
}

Values decode_csv(Lowering& node) {
  Builder& b = node.b;
  const auto [fields, records] = split_fields(node);
  const Dims columns = node.integers("select_cols", iota(0, std::ssize(node.inputs()) - 1));
  expect(!columns.empty() && columns.size() + 1 == node.input_count() && columns[0] >= 0 &&
             std::is_sorted(columns.begin(), columns.end()),
         "its columns do not fit its defaults");
  const Expr last = records.lengths() - 1;
  const int32_t needed = narrow(columns.back(), "a column");
  lower::require(b, node.integers("select_cols").empty() ? last.equals(needed) : last >= needed,
                 "a record has the wrong number of fields");
  Values outputs;
  for (const int64_t column : columns) {
    const Expr texts = lower::pick(b, fields, records.starts() + static_cast<double>(column));
    const Value values = read_column(node, texts, operand(node, outputs.size() + 1).flat());
    outputs.push_back(lower::shaped_like(b, values, node.input(0)));
  }
  return outputs;
}

constexpr Mapping kMappings[] = {{"DecodeCSV", decode_csv}};

}  // namespace

Mappings csv_mappings() { return kMappings; }

}  // namespace thimble::tf
