#include "tailor/package.h"

#include "cli/errors.h"
#include "cli/platform.h"
#include "cli/print.h"
#include "tailor/files.h"

namespace thimble::tailor {
namespace {

constexpr const char* kPropertyList = R"(<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>CFBundlePackageType</key><string>XFWK</string>
  <key>XCFrameworkFormatVersion</key><string>1.0</string>
  <key>AvailableLibraries</key>
  <array>
{}  </array>
</dict>
</plist>
)";

constexpr const char* kLibraryEntry = R"(    <dict>
      <key>LibraryIdentifier</key><string>{}</string>
      <key>LibraryPath</key><string>libthimble.a</string>
      <key>HeadersPath</key><string>Headers</string>
      <key>SupportedArchitectures</key><array><string>{}</string></array>
      <key>SupportedPlatform</key><string>ios</string>{}
    </dict>
)";

// Not fs::copy, which would keep an installed file read-only.
void copy_bytes_of(const fs::path& from, const fs::path& to) { update_file(to, cli::read_file(from.string())); }

void write_headers(const Tools& tools, const fs::path& folder) {
  mirror_folder(tools.kit / "include", folder);
  copy_bytes_of(tools.kit / "kit/package/embedded.h", folder / "thimble/embedded.h");
}

std::string listed(const char* title, const std::set<std::string>& names) {
  return cli::text("{}: {}\n", title, names.empty() ? "none" : cli::joined({names.begin(), names.end()}));
}

}  // namespace

void write_shared_files(const Tools& tools, std::span<const CompiledModel> models, const fs::path& output) {
  write_headers(tools, output / "include");
  copy_bytes_of(tools.kit / "kit/package/ThimbleConfig.cmake", output / "cmake/ThimbleConfig.cmake");
  for (const CompiledModel& model : models) update_file(output / "models" / (model.name + ".thimble"), model.bytes());
}

void write_xcframework(const Tools& tools, const std::vector<Target>& targets, const fs::path& output) {
  const fs::path framework = output / "Thimble.xcframework";
  std::string entries;
  for (const Target& target : targets) {
    // Only a toolchain knows which architectures it builds.
    if (target.platform != Platform::kIos || !tools.toolchain.empty()) continue;
    std::vector<std::string> cpus;
    for (const std::string& triple : target.triples) cpus.push_back(triple.substr(0, triple.find('-')));
    const bool is_simulator = target.name.ends_with("simulator");
    const std::string identifier = "ios-" + cli::joined(cpus, "_") + (is_simulator ? "-simulator" : "");
    const fs::path slice = framework / identifier;
    write_headers(tools, slice / "Headers");
    copy_bytes_of(tools.kit / "kit/package/module.modulemap", slice / "Headers/module.modulemap");
    copy_bytes_of(output / target.name / "lib/libthimble.a", slice / "libthimble.a");
    entries += cli::text(kLibraryEntry, identifier, cli::joined(cpus, "</string><string>"),
                         is_simulator ? "\n      <key>SupportedPlatformVariant</key><string>simulator</string>" : "");
  }
  if (!entries.empty()) update_file(framework / "Info.plist", cli::text(kPropertyList, entries));
}

std::string write_size_report(const Target& target, const Selection& selection, std::span<const CompiledModel> models,
                              const fs::path& output) {
  std::string headline;
  std::string report;
  for (const char* name : {"libthimble.so", "thimble.dll", "libthimble.a"}) {
    const fs::path library = fs::path(target.name) / "lib" / name;
    if (!fs::exists(output / library)) continue;
    const uintmax_t bytes = fs::file_size(output / library);
    report += cli::text("{}: {} bytes\n", library.string(), bytes);
    if (headline.empty()) headline = library.string() + ", " + cli::with_unit(static_cast<double>(bytes), "B");
  }
  for (const CompiledModel& model : models) {
    report += cli::text("models/{}.thimble: {} bytes\n", model.name, model.bytes().size());
  }
  report += selection.is_everything
                ? "operators: all\n"
                : listed("operators", selection.rules) + listed("tuned kernels", selection.tuned_kernels) +
                      listed("reference kernels", selection.reference_kernels);
  if (selection.has_opencl && !selection.is_everything) report += listed("opencl kernels", selection.opencl_kernels);
  update_file(output / target.name / "size.txt", report);
  return headline;
}

}  // namespace thimble::tailor
