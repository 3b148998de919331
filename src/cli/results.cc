#include "cli/results.h"

#include <numeric>

#include "cli/convert.h"
#include "cli/print.h"
#include "ops/elements.h"

namespace thimble::cli {
namespace {

constexpr int64_t kShownValues = 10;
constexpr size_t kShownBytes = 60;

std::string element_text(const Tensor& tensor, int64_t index) {
  if (tensor.type == DType::kString) {
    const std::string_view bytes = view_of(tensor.as<String>()[index]);
    return '"' + std::string(bytes.substr(0, kShownBytes)) + (bytes.size() > kShownBytes ? "\"..." : "\"");
  }
  if (tensor.type == DType::kComplex64) {
    const float* parts = tensor.as<float>() + 2 * index;
    return significant(parts[0]) + (std::signbit(parts[1]) ? "" : "+") + significant(parts[1]) + "i";
  }
  if (tensor.is_fractional()) return significant(load_real(tensor, index));
  const int64_t value = load_int(tensor, index);
  if (tensor.type == DType::kBool) return value != 0 ? "true" : "false";
  return is_unsigned(tensor.type) ? std::to_string(static_cast<uint64_t>(value)) : std::to_string(value);
}

std::string statistics(const Tensor& tensor) {
  int64_t lowest = -1;
  int64_t highest = -1;
  int64_t numbers = 0;
  double sum = 0;
  for (int64_t index = 0; index < tensor.elements(); ++index) {
    const double value = load_real(tensor, index);
    if (std::isnan(value)) continue;
    if (lowest < 0 || value < load_real(tensor, lowest)) lowest = index;
    if (highest < 0 || value > load_real(tensor, highest)) highest = index;
    sum += value;
    ++numbers;
  }
  if (numbers == 0) return "all NaN";
  return text("min {}, max {} at {}, mean {}{}", element_text(tensor, lowest), element_text(tensor, highest), highest,
              significant(sum / static_cast<double>(numbers)),
              numbers == tensor.elements() ? "" : text(", {} NaN", tensor.elements() - numbers));
}

std::vector<double> scores_of(const Tensor& output, int64_t row, int64_t classes) {
  std::vector<double> scores;
  for (int64_t index = 0; index < classes; ++index) scores.push_back(load_real(output, row * classes + index));
  return scores;
}

// Highest first, with ties in order and NaN last.
std::vector<size_t> best_of(const std::vector<double>& scores, size_t count) {
  std::vector<size_t> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  const auto key = [&](size_t index) {
    return std::pair(std::isnan(scores[index]) ? INFINITY : -scores[index], index);
  };
  count = std::min(count, order.size());
  std::partial_sort(order.begin(), order.begin() + static_cast<ptrdiff_t>(count), order.end(),
                    [&](size_t a, size_t b) { return key(a) < key(b); });
  order.resize(count);
  return order;
}

std::string name_of(const ClassNames& names, size_t index) {
  const auto found = names.by_class.find(static_cast<int64_t>(index));
  return (found != names.by_class.end() ? found->second : "no label") + text(" (class {})", index);
}

void print_shares(const Tensor& output, int64_t classes, const ClassNames& names, int top) {
  const int64_t positions = output.elements() / classes;
  std::vector<double> wins(static_cast<size_t>(classes));
  for (int64_t position = 0; position < positions; ++position)
    ++wins[best_of(scores_of(output, position, classes), 1)[0]];
  std::vector<Row> rows;
  for (const size_t index : best_of(wins, top)) {
    const std::string share = fixed(100 * wins[index] / static_cast<double>(positions), 1);
    if (wins[index] != 0) rows.push_back({share + "% of positions", name_of(names, index)});
  }
  print_table(rows, "rl");
}

}  // namespace

void print_summary(const char* name, const Tensor& output) {
  print(text("{}: {} {}{}", name, output.type, output.shape, output.is_quantized() ? ", dequantized" : ""));
  std::vector<std::string> values;
  for (int64_t index = 0; index < std::min(output.elements(), kShownValues); ++index) {
    values.push_back(element_text(output, index));
  }
  const bool has_more = output.elements() > kShownValues;
  if (!values.empty()) print("  " + joined(values, " ") + (has_more ? " ..." : ""));
  if (has_more && is_real(output.type)) print("  " + statistics(output));
}

int64_t class_count(const Tensor& output) {
  if (!is_real(output.type) || output.elements() == 0) return 0;
  int64_t classes = 1;
  for (const int64_t dim : output.shape) classes = dim > 1 ? dim : classes;
  return classes;
}

void print_classes(const Tensor& output, const ClassNames& names, int top) {
  const int64_t classes = class_count(output);
  const int64_t count = output.elements() / classes;
  if (output.rank() >= 4 && count > output.shape[0]) return print_shares(output, classes, names, top);
  for (int64_t row = 0; row < count; ++row) {
    if (count > 1) print(text("row {}:", row));
    const std::vector<double> scores = scores_of(output, row, classes);
    std::vector<Row> rows;
    for (const size_t index : best_of(scores, top)) rows.push_back({fixed(scores[index], 4), name_of(names, index)});
    print_table(rows, "rl");
  }
}

void print_detections(std::span<const Tensor> outputs, const ClassNames& names, int top) {
  const std::vector<double> scores = scores_of(outputs[2], 0, static_cast<int64_t>(load_real(outputs[3], 0)));
  std::vector<Row> rows;
  for (const size_t index : best_of(scores, top)) {
    const auto place = static_cast<int64_t>(index);
    const std::vector<double> box = scores_of(outputs[0], place, 4);
    rows.push_back({fixed(scores[index], 4), name_of(names, static_cast<size_t>(load_real(outputs[1], place))),
                    text("top {}, left {}, bottom {}, right {}", fixed(box[0], 3), fixed(box[1], 3), fixed(box[2], 3),
                         fixed(box[3], 3))});
  }
  rows.empty() ? print("  nothing was found") : print_table(rows, "rll");
}

}  // namespace thimble::cli
