// Einsum, as transpositions, sums and matrix products.
#include <string>

#include "import/common/arranging.h"
#include "import/common/matrices.h"
#include "import/common/shapes.h"

namespace thimble::lower {
namespace {

// One for each axis: a letter or, for the axes of "...", kEllipsis and up counting from their last.
using Labels = std::u16string;
constexpr char16_t kEllipsis = 256;

struct Term {
  Value value;
  Labels labels;
};

bool has(const Labels& labels, char16_t label) { return labels.find(label) != Labels::npos; }

template <class Predicate>
Labels those(Labels labels, Predicate keeps) {
  std::erase_if(labels, [&](char16_t label) { return !keeps(label); });
  return labels;
}

Labels parse_labels(std::string_view text, int ellipsis_axes) {
  Labels labels;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at, 3) == "..." && text.find("...") == at) {
      for (int axis = ellipsis_axes - 1; axis >= 0; --axis) labels.push_back(static_cast<char16_t>(kEllipsis + axis));
      at += 2;
    } else {
      expect(std::string_view(".,->").find(text[at]) == std::string_view::npos, "the equation is malformed");
      labels.push_back(static_cast<unsigned char>(text[at]));
    }
  }
  return labels;
}

std::vector<Term> parse_operands(Builder& b, std::string_view text, const Values& operands) {
  expect(std::count(text.begin(), text.end(), ',') + 1 == std::ssize(operands), "the equation does not fit {} operands",
         operands.size());
  std::vector<Term> terms;
  for (Value operand : operands) {
    const std::string_view own = text.substr(0, text.find(','));
    if (own.find('.') == std::string_view::npos && own.size() <= kMaxRank)
      operand = with_rank(b, operand, static_cast<int>(own.size()));
    text.remove_prefix(std::min(own.size() + 1, text.size()));
    const Labels labels = parse_labels(own, b.rank(operand) - static_cast<int>(parse_labels(own, 0).size()));
    expect(std::ssize(labels) == b.rank(operand), "the equation does not fit an operand of rank {}", b.rank(operand));
    terms.push_back({operand, labels});
  }
  return terms;
}

// Without "->", the result has the ellipsis and then, in order, the letters that appear once.
Labels parse_result(std::string_view equation, Labels all) {
  std::sort(all.begin(), all.end());
  const int ellipsis_axes = all.empty() ? 0 : std::max(all.back() - kEllipsis + 1, 0);
  const size_t arrow = equation.find("->");
  if (arrow == std::string_view::npos) {
    return parse_labels("...", ellipsis_axes) +
           those(all, [&](char16_t label) { return label < kEllipsis && all.find(label) == all.rfind(label); });
  }
  Labels result = parse_labels(equation.substr(arrow + 2), ellipsis_axes);
  for (const char16_t label : result) {
    expect(has(all, label), "a label of the result is unknown");
  }
  return result;
}

Value arrange(Builder& b, const Term& term, const Labels& labels) {
  Dims order;
  for (const char16_t label : labels) order.push_back(static_cast<int64_t>(term.labels.find(label)));
  return permute(b, term.value, order);
}

// Takes the diagonal of repeated labels, and sums over those that nothing else needs.
void simplify(Builder& b, Term& term, const Labels& needed) {
  for (const char16_t label : Labels(term.labels)) {
    while (term.labels.find(label) != term.labels.rfind(label)) {
      for (int moved = 0; moved < 2; ++moved) {
        const size_t axis = term.labels.find(label);
        term.value = move_axis(b, term.value, static_cast<int>(axis), -1);
        term.labels.erase(axis, 1).push_back(label);
      }
      term.value = matrix_diag_part(b, term.value);
      term.labels.pop_back();
    }
  }
  Dims summed;
  for (int64_t axis = 0; axis < std::ssize(term.labels); ++axis) {
    if (!has(needed, term.labels[axis])) summed.push_back(axis);
  }
  if (summed.empty()) return;
  term = {b.reduce(ReduceFn::kSum, term.value, b.ints(summed), false),
          those(term.labels, [&](char16_t label) { return has(needed, label); })};
}

// As [batch..., rows, columns].
Value as_matrices(Builder& b, const Term& term, const Labels& batch, const Labels& rows, const Labels& columns) {
  const Value x = arrange(b, term, batch + rows + columns);
  if (rows.size() == 1 && columns.size() == 1) return x;
  const int64_t first_row = std::ssize(batch);
  const int64_t first_column = first_row + std::ssize(rows);
  return b.reshape(x, b.concat({dims_of(b, x, 0, first_row), product_of(b, dims_of(b, x, first_row, first_column)),
                                product_of(b, dims_of(b, x, first_column))},
                               0));
}

Term contract(Builder& b, const Term& left, const Term& right, const Labels& needed) {
  const Labels shared = those(left.labels, [&](char16_t label) { return has(right.labels, label); });
  const Labels batch = those(shared, [&](char16_t label) { return has(needed, label); });
  const Labels summed = those(shared, [&](char16_t label) { return !has(needed, label); });
  const Labels rows = those(left.labels, [&](char16_t label) { return !has(shared, label); });
  const Labels columns = those(right.labels, [&](char16_t label) { return !has(shared, label); });
  const bool flips_right = !summed.empty() && right.labels.back() == summed.back();
  const Value first = as_matrices(b, left, batch, rows, summed);
  const Value second = as_matrices(b, right, batch, flips_right ? columns : summed, flips_right ? summed : columns);
  const Value product = matmul(b, first, second, false, flips_right);
  if (rows.size() == 1 && columns.size() == 1) return {product, batch + rows + columns};
  Values dims = {dims_of(b, product, 0, std::ssize(batch))};
  for (const char16_t label : rows + columns) {
    const Term& owner = has(rows, label) ? left : right;
    dims.push_back(b.dim(owner.value, static_cast<int>(owner.labels.find(label))));
  }
  return {b.reshape(product, b.concat(dims, 0)), batch + rows + columns};
}

// Arranges the term as the result, in which a repeated label is a diagonal.
Value spread(Builder& b, Term term, Labels result) {
  for (size_t place = 0; place < result.size(); ++place) {
    const char16_t label = result[place];
    if (result.find(label) == place) continue;
    const size_t axis = term.labels.find(label);
    term.value = matrix_diag(b, move_axis(b, term.value, static_cast<int>(axis), -1));
    result[place] = static_cast<char16_t>(u'\xFFFF' - place);
    term.labels.erase(axis, 1).append({label, result[place]});
  }
  return arrange(b, term, result);
}

}  // namespace

Value einsum(Builder& b, std::string_view equation, const Values& operands) {
  std::string text(equation);
  std::erase(text, ' ');
  std::vector<Term> terms = parse_operands(b, std::string_view(text).substr(0, text.find("->")), operands);
  const auto labels_from = [&](size_t first) {
    Labels labels;
    for (size_t index = first; index < terms.size(); ++index) labels += terms[index].labels;
    return labels;
  };
  const Labels result = parse_result(text, labels_from(0));
  Term total = terms[0];
  simplify(b, total, result + labels_from(1));
  for (size_t index = 1; index < terms.size(); ++index) {
    const Labels needed = result + labels_from(index + 1);
    simplify(b, terms[index], needed + total.labels);
    total = contract(b, total, terms[index], needed);
  }
  return spread(b, total, result);
}

}  // namespace thimble::lower
