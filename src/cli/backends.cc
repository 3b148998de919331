// thimble backends.
#include "cli/commands.h"
#include "cli/errors.h"
#include "cli/print.h"
#include "runtime/backend.h"

namespace thimble::cli {

void backends_command() {
  Isa chosen = {};
  check(choose_isa(nullptr, chosen));
  std::vector<Row> rows;
  for (const Backend* backend : builtin_backends()) {
    rows.push_back({backend->name, text("{}{}", backend->summary, rows.empty() ? " (default)" : "")});
  }
  print("Backends:");
  print_table(rows, "ll");
  rows.clear();
  for (int index = 0; index < static_cast<int>(Isa::kCount); ++index) {
    const auto isa = static_cast<Isa>(index);
    const char* state = !has_isa(isa) ? "not on this CPU" : "available";
    rows.push_back({isa_name(isa), isa == chosen ? "chosen" : state});
  }
  print("Instruction sets:");
  print_table(rows, "ll");
}

}  // namespace thimble::cli
