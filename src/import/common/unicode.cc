#include "import/common/unicode.h"

#include "import/common/lookup.h"
#include "import/common/text.h"
#include "ops/search.h"

namespace thimble::lower {
namespace {

constexpr int32_t kCased = 1;
constexpr int32_t kCaseIgnorable = 2;

// Lasts until the next one. The last is of code points that are not assigned.
struct PropertyRun {
  int32_t first;
  char category[3];
  uint8_t casing;
};

// Each `step`th code point has `shift` added, and is followed by those of the other two that are not 0.
struct CaseRun {
  int32_t first;
  int32_t last;
  int32_t step;
  int32_t shift;
  int32_t second;
  int32_t third;
};

#include "import/common/unicode_tables.inc"

// From a code point to three, with -1 for none.
Table case_table(Builder& b, std::span<const CaseRun> runs) {
  Dims keys;
  Dims values;
  for (const CaseRun& run : runs) {
    for (int32_t code = run.first; code <= run.last; code += run.step) {
      keys.push_back(code);
      values.insert(values.end(),
                    {code + run.shift, run.second != 0 ? run.second : -1, run.third != 0 ? run.third : -1});
    }
  }
  return {b.ints(keys), b.reshape(b.ints(values), Dims{-1, 3})};
}

Expr casing_of(Builder& b, Value codes) {
  Dims starts;
  Dims casings = {0};
  for (const PropertyRun& run : kProperties) {
    if (run.casing == casings.back()) continue;
    starts.push_back(run.first);
    casings.push_back(run.casing);
  }
  return pick(b, b.ints(casings), b.emit(Op::kSearchSorted, SearchSortedAttrs{.right = 1}, {b.ints(starts), codes}));
}

// A capital sigma has a small form of its own after a cased letter and before none, leaving out marks and the like.
Expr with_final_sigmas(Builder& b, Expr codes, const Rows& rows) {
  constexpr int32_t kSigma = 0x3A3;
  constexpr int32_t kFinalSigma = 0x3C2;
  const Expr casing = casing_of(b, codes);
  const Expr counts = !casing.equals(kCaseIgnorable);
  const Value nowhere = b.ints({-1});
  // For each character that counts, its row if it is cased.
  const Value cased_rows =
      b.concat({nowhere, keep(b, rows.ids().where(casing.equals(kCased), -1), counts), nowhere}, 0);
  const Expr earlier = Rows::from_lengths(b, counts.to(DType::kInt32)).starts();
  const Expr is_after_letter = pick(b, cased_rows, earlier).equals(rows.ids());
  const Expr is_before_letter = pick(b, cased_rows, earlier + counts.to(DType::kInt32) + 1).equals(rows.ids());
  return codes.unless(codes.equals(kSigma) & is_after_letter & !is_before_letter, kFinalSigma);
}

}  // namespace

std::vector<std::pair<int32_t, int32_t>> unicode_category(std::string_view name) {
  std::vector<std::pair<int32_t, int32_t>> ranges;
  for (size_t index = 0; !name.empty() && index + 1 < std::size(kProperties); ++index) {
    const std::string_view category = kProperties[index].category;
    if (!category.starts_with(name) || category == "Cn") continue;
    const int32_t first = kProperties[index].first;
    if (ranges.empty() || ranges.back().second + 1 != first) ranges.emplace_back(first, first);
    ranges.back().second = kProperties[index + 1].first - 1;
  }
  return ranges;
}

Value change_unicode_case(Builder& b, Value strings, LetterCase to) {
  constexpr int32_t kReplacement = 0xFFFD;
  const Units text = decode_text(b, strings, true);
  Expr codes = text.values.unless(text.values < 0, kReplacement);
  if (to == LetterCase::kLower) codes = with_final_sigmas(b, codes, text.rows);
  const Table table = to == LetterCase::kLower ? case_table(b, kToLower) : case_table(b, kToUpper);
  const Value unchanged = codes.column() * b.ints({1, 0, 0}) - b.ints({0, 1, 1});
  const Expr changed = Expr(b, look_up(b, table, codes, unchanged)).flat();
  const Value is_used = changed >= 0;
  const Rows rows = Rows::from_splits(b, text.rows.splits * 3).keeping(is_used);
  return shaped_like(b, encode_text(keep(b, changed, is_used), rows, true), strings);
}

}  // namespace thimble::lower
