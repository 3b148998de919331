// thimble operators.
#include "import/tensorflow/operators.h"
#include "cli/commands.h"
#include "cli/print.h"
#include "cli/reports.h"
#include "import/onnx/operators.h"
#include "import/tflite/operators.h"
#include "import/torch/aten/operators.h"
#include "import/torch/script/packed_operators.h"

namespace thimble::cli {
namespace {

struct Format {
  const char* key;
  const char* title;
  std::vector<std::string> (*operators)();
};

constexpr Format kFormats[] = {{"tflite", "TFLite", tflite_operators},
                               {"tensorflow", "TensorFlow", tensorflow_operators},
                               {"pytorch", "PyTorch", aten_operators},
                               {"torchscript", "TorchScript, beside those of PyTorch", torch::script::packed_operators},
                               {"onnx", "ONNX", onnx_operators}};

// A row for each first letter.
void print_markdown_table(const std::vector<std::string>& names) {
  std::map<char, std::vector<std::string>> rows;
  for (const std::string& name : names) rows[name[0]].push_back('`' + name + '`');
  print("| | Operators |");
  print("|---|---|");
  for (const auto& [letter, row] : rows) print(text("| {} | {} |", std::string(1, letter), joined(row)));
}

void print_markdown() {
  print("# Supported operators");
  print("");
  print("`thimble inspect MODEL` names any operator of a model that is missing here, and any use of one that is not");
  print("supported. Only what the outputs need counts. This page is written by `thimble operators --markdown`.");
  for (const Format& format : kFormats) {
    const std::vector<std::string> names = format.operators();
    print("");
    print(text("## {} ({})", format.title, names.size()));
    print("");
    print_markdown_table(names);
  }
}

}  // namespace

void operators_command(Style style) {
  if (style == Style::kMarkdown) return print_markdown();
  OperatorLists lists;
  for (const Format& format : kFormats) lists.emplace_back(format.key, format.operators());
  if (style == Style::kJson) return print_json(lists);
  for (const auto& [format, names] : lists) {
    for (const std::string& name : names) print(text("{} {}", format, name));
  }
}

}  // namespace thimble::cli
