// Joining, splitting, matching and converting whole strings.
#include "import/common/checks.h"
#include "import/common/lookup.h"
#include "import/common/rows.h"
#include "import/common/text.h"
#include "import/tensorflow/mappings.h"
#include "import/tensorflow/ops/operands.h"
#include "import/tensorflow/tensor_proto.h"
#include "ops/regex.h"

namespace thimble::tf {
namespace {

using lower::Rows;

Value separator_of(const Lowering& node) { return lower::text_constant(node.b, node.text("separator", "")); }

Values join(Lowering& node) { return {lower::join_each(node.b, node.inputs(), separator_of(node))}; }

// The axes are joined one after another, so the first one named varies fastest.
Values reduce_join(Lowering& node) {
  Builder& b = node.b;
  const Value x = node.input(0);
  Dims axes = lower::constant_ints(b, b.reshape(node.input(1), Dims{-1}), "the axes");
  for (int64_t& axis : axes) axis = lower::positive_axis(b, x, narrow(axis, "an axis"));
  Dims order = iota(0, b.rank(x));
  std::erase_if(order, [&](int64_t axis) { return std::count(axes.begin(), axes.end(), axis) != 0; });
  const int64_t kept = std::ssize(order);
  order.insert(order.end(), axes.rbegin(), axes.rend());
  const Value moved = b.transpose(x, order);
  const Value shape = lower::dims_of(b, moved, 0, kept);
  const auto size = [&](Value dims) { return b.reshape(lower::product_of(b, dims), Dims{}); };
  const Rows rows = Rows::regular(b, size(shape), size(lower::dims_of(b, moved, kept)));
  const Value joined = b.reshape(lower::join_rows(b.reshape(moved, Dims{-1}), rows, separator_of(node)), shape);
  return {node.flag("keep_dims") ? b.unsqueeze(joined, axes) : joined};
}

Values segment_join(Lowering& node) {
  Builder& b = node.b;
  const Expr ids(b, lower::index_vector(b, node.input(1)));
  const Expr count = operand(node, 2).to(DType::kInt32).reshape({});
  lower::require(b, (ids >= 0) & (ids < count), "a segment id is out of range");
  const Value inner = lower::dims_of(b, node.input(0), b.rank(node.input(1)));
  const Expr width = Expr(b, lower::product_of(b, inner)).reshape({});
  const Expr targets = (ids.unsqueeze({1}) * width + lower::count_up(b, width)).flat();
  const Value order = lower::sorting_order(b, targets);
  const Rows rows = Rows::from_ids(b, b.gather(targets, order), count * width);
  const Expr strings = lower::pick(b, operand(node, 0).flat(), order);
  // TensorFlow puts no separator after the empty strings that a segment starts with.
  const Rows filled = Rows::from_lengths(b, (!strings.equals(lower::text_constant(b, ""))).to(DType::kInt32));
  const Expr counts = filled.starts() + filled.lengths() > rows.spread(b.gather(filled.splits, rows.splits));
  const Value joined = lower::join_rows(lower::keep(b, strings, counts), rows.keeping(counts), separator_of(node));
  return {b.reshape(joined, b.concat({count.flat(), inner}, 0))};
}

Values split(Lowering& node) {
  Builder& b = node.b;
  const SplitTextAttrs attrs = node.op() == "StringSplit"
                                   ? SplitTextAttrs{Separator::kAnyByte, node.flag("skip_empty", true) ? 1 : 0}
                                   : SplitTextAttrs{Separator::kWhole, 0, int_attribute(node, "maxsplit", -1)};
  const Values made =
      b.emit_many(Op::kSplitText, encode_attrs(attrs), node.inputs(0, 2), {DType::kString, DType::kInt32});
  for (const Value vector : made) b.assume_dims(vector, {kUnknownDim});
  const Rows rows = Rows::from_splits(b, made[1]);
  return {rows.sparse_indices(), made[0], rows.sparse_shape()};
}

// Each row has a group of n-grams for each width, and then one for itself if it is too short for any of those.
Values ngrams(Lowering& node) {
  Builder& b = node.b;
  const Rows rows = Rows::from_splits(b, node.input(1));
  const int32_t pad_width = int_attribute(node, "pad_width");
  const Expr length = rows.lengths().unsqueeze({1});
  Expr width(b, b.ints(node.integers("ngram_widths")));
  Expr pad = pad_width < 0 ? width - 1 : (width - 1).min(pad_width);
  Expr count = (length + pad * 2 - width + 1).max(0);
  const auto with_last = [&](Expr table, Value last) {
    return Expr(b, b.concat({b.broadcast(table, b.shape(count)), b.broadcast(last, b.shape(length))}, 1)).flat();
  };
  const Expr is_short = count.reduce(ReduceFn::kSum, {1}, true).equals(0) & (length > 0);
  const Expr own_pad = length.with(std::max(pad_width, 0));
  width = with_last(width, length + own_pad * 2);
  pad = with_last(pad, own_pad);
  const int64_t groups_per_row = std::ssize(node.integers("ngram_widths")) + 1;
  count = with_last(count, is_short.to(DType::kInt32) * (node.flag("preserve_short_sequences") ? 1 : 0));

  const Rows groups = Rows::from_lengths(b, count);
  const Rows grams = Rows::from_lengths(b, groups.spread(width));
  const Expr row = grams.spread(groups.ids() / static_cast<double>(groups_per_row));
  const Expr place = grams.spread(groups.places() - groups.spread(pad)) + grams.places();
  const Expr source = (lower::pick(b, rows.splits, row) + place + 2)
                          .unless(place < 0, 0)
                          .unless(place >= lower::pick(b, rows.lengths(), row), 1);
  const Value tokens =
      b.concat({lower::text_vector(b, {node.text("left_pad"), node.text("right_pad")}), node.input(0)}, 0);
  const Value splits = b.gather(groups.splits, lower::places(b, rows.splits, 0) * static_cast<double>(groups_per_row));
  return {lower::join_rows(b.gather(tokens, source), grams, separator_of(node)), b.cast(splits, b.type(node.input(1)))};
}

Value replace_matches(Builder& b, Value x, std::string_view pattern, Value rewrite, bool replaces_all) {
  const Values inputs = {x, lower::compile_regex(b, pattern, false), rewrite};
  return lower::map_elements(b, Op::kMatchText, encode_attrs(MatchTextAttrs{replaces_all ? 1 : 0}), inputs,
                             DType::kString);
}

std::string pattern_of(const Lowering& node) {
  if (node.op().starts_with("Static")) return node.text("pattern");
  const auto patterns = lower::known_texts(node.b, node.input(1));
  if (!patterns || patterns->size() != 1) node.refuse("a pattern that is not a constant");
  return patterns->front();
}

Values regex_replace(Lowering& node) {
  const Value rewrite = node.input_count() > 1 ? node.input(2) : lower::text_constant(node.b, node.text("rewrite"));
  return {replace_matches(node.b, node.input(0), pattern_of(node), rewrite, node.flag("replace_global", true))};
}

Values regex_match(Lowering& node) {
  return {lower::map_elements(node.b, Op::kMatchText, {},
                              {node.input(0), lower::compile_regex(node.b, pattern_of(node), true)}, DType::kBool)};
}

Values strip(Lowering& node) {
  return {
      replace_matches(node.b, node.input(0), "^[[:space:]]+|[[:space:]]+$", lower::text_constant(node.b, ""), true)};
}

Values as_string(Lowering& node) {
  Builder& b = node.b;
  const Value x = node.input(0);
  const std::string fill = node.text("fill", "");
  const int32_t width = std::max(int_attribute(node, "width", -1), 0);
  const int32_t precision = int_attribute(node, "precision", -1);
  if (b.type(x) == DType::kString && width == 0) return {x};
  if (b.type(x) == DType::kBool && width == 0)
    return {b.select(x, lower::text_constant(b, "true"), lower::text_constant(b, "false"))};
  if (!is_float(b.type(x)) && !is_integer(b.type(x))) node.refuse(type_name(b.type(x)));
  if (!fill.empty() && fill != " " && fill != "0") node.refuse("the fill \"" + fill + "\"");
  const Notation notation = node.flag("shortest")     ? Notation::kShortest
                            : node.flag("scientific") ? Notation::kScientific
                                                      : Notation::kFixed;
  const FormatNumberAttrs attrs = {notation, precision < 0 ? 6 : precision, width, fill == "0" ? 1 : 0};
  const Expr text = lower::map_elements(b, Op::kFormatNumber, encode_attrs(attrs), {x}, DType::kString);
  // In printf a space is not a fill, but stands where the minus would.
  return {fill == " " ? replace_matches(b, text, "^[^ -]", lower::text_constant(b, " \\0"), false) : text};
}

Values to_number(Lowering& node) {
  return {lower::map_elements(node.b, Op::kParseNumber, {}, {node.input(0)}, node.type("out_type", DType::kFloat32))};
}

constexpr Mapping kMappings[] = {
    {"AsString", as_string},
    {"ReduceJoin", reduce_join},
    {"RegexFullMatch", regex_match},
    {"RegexReplace", regex_replace},
    {"StaticRegexFullMatch", regex_match},
    {"StaticRegexReplace", regex_replace},
    {"StringJoin", join},
    {"StringNGrams", ngrams, "ngrams ngrams_splits"},
    {"StringSplit", split, "indices values shape"},
    {"StringSplitV2", split, "indices values shape"},
    {"StringStrip", strip},
    {"StringToNumber", to_number},
    {"UnsortedSegmentJoin", segment_join},
};

}  // namespace

Mappings string_mappings() { return kMappings; }

}  // namespace thimble::tf
