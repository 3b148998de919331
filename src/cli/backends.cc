// thimble backends.
#include "backends/plugin/search.h"
#include "cli/commands.h"
#include "cli/errors.h"
#include "cli/print.h"
#include "import/common/words.h"
#include "runtime/backend_list.h"

namespace thimble::cli {
namespace {

void add_devices(const Backend& backend, std::vector<Row>& rows) {
  if (backend.describe_devices == nullptr) return;
  Text lines;
  const Status status = backend.describe_devices(backend, lines);
  if (!status.ok()) return rows.push_back({"", text("not available: {}", status.message())});
  for (const std::string_view line : split_text(lines.c_str(), '\n')) {
    if (!line.empty()) rows.push_back({"", "device: " + std::string(line)});
  }
}

void print_built_in() {
  std::vector<Row> rows;
  for (const Backend* backend : builtin_backends()) {
    const std::string alias = backend->alias[0] != '\0' ? text("; also called {}", backend->alias) : "";
    rows.push_back({backend->name, text("{}{}{}", backend->summary, rows.empty() ? " (default)" : "", alias)});
    add_devices(*backend, rows);
  }
  print("Backends:");
  print_table(rows, "ll");
}

void print_plugins(const std::string& folder) {
  std::vector<Row> skipped;
  const auto report = [&](const char* path, const char* reason, bool /*is_fault*/) {
    skipped.push_back({text("{}: {}", path, reason)});
  };
  Pool memory;
  LoadedPlugins loaded;
  check(plugin::search(folder.empty() ? nullptr : folder.c_str(), report, memory, loaded.backends));
  std::vector<Row> rows;
  for (const Backend* backend : loaded.backends) {
    rows.push_back({backend->name, backend->summary});
    rows.push_back({"", text("from {}", static_cast<const plugin::Plugin*>(backend)->path)});
    add_devices(*backend, rows);
  }
  unload_plugins(loaded);
  const bool has_looked = !folder.empty() || !plugin::built_in_folders().empty();
  print(!rows.empty() ? "Plug-ins:"
        : has_looked  ? "Plug-ins: none found"
                      : "Plug-ins: none, as no --backend-path is given");
  print_table(rows, "ll");
  if (!skipped.empty()) print("Skipped:");
  print_table(skipped, "l");
}

void print_instruction_sets(Isa chosen) {
  std::vector<Row> rows;
  for (int index = 0; index < static_cast<int>(Isa::kCount); ++index) {
    const auto isa = static_cast<Isa>(index);
    const char* state = !has_isa(isa) ? "not on this CPU" : "available";
    rows.push_back({isa_name(isa), isa == chosen ? "chosen" : state});
  }
  print("Instruction sets:");
  print_table(rows, "ll");
}

}  // namespace

void backends_command(const std::string& backend_path) {
  Isa chosen = {};
  check(choose_isa(nullptr, chosen));
  print_built_in();
  print_plugins(backend_path);
  print_instruction_sets(chosen);
}

}  // namespace thimble::cli
