#include "tailor/build.h"

#include <cstdio>
#include <sstream>

#include "cli/errors.h"
#include "cli/platform.h"
#include "cli/print.h"
#include "tailor/files.h"

namespace thimble::tailor {
namespace {

Command cmake_settings(const Tools& tools, const Target& target, const std::string& triple) {
  Command settings = {"-GNinja"};
  const auto set = [&](const char* name, const fs::path& value) {
    settings.push_back(cli::text("-D{}={}", name, value.string()));
  };
  set("CMAKE_MAKE_PROGRAM", tools.ninja);
  set("CMAKE_BUILD_TYPE", "Tailored");
  set("THIMBLE_VERSION", thimble_version());
  if (!tools.toolchain.empty()) {
    set("CMAKE_TOOLCHAIN_FILE", tools.toolchain);
    if (target.platform == Platform::kAndroid) {
      set("ANDROID_ABI", target.android_abi());
      set("ANDROID_PLATFORM", "26");
    }
    return settings;
  }

  // The environment's settings are meant for this machine's own compiler.
  for (const char* name : {"TOOLCHAIN_FILE", "CXX_FLAGS", "EXE_LINKER_FLAGS", "SHARED_LINKER_FLAGS"}) {
    set(cli::text("CMAKE_{}", name).c_str(), "");
  }
  set("THIMBLE_LLD", "ON");
  set("CMAKE_CXX_COMPILER", tools.clang);
  set("CMAKE_LINKER", tools.linker);
  set("CMAKE_AR", tools.archiver);
  set("CMAKE_OBJCOPY", tools.objcopy);
  set("CMAKE_TRY_COMPILE_TARGET_TYPE", "STATIC_LIBRARY");
  if (target.is_native()) return settings;
  // Under any other name CMake would look for the vendor's SDK.
  set("CMAKE_SYSTEM_NAME", "Linux");
  set("CMAKE_CXX_COMPILER_TARGET", triple);
  if (target.is_bare()) set("THIMBLE_LIBCXX", tools.libcxx);
  if (target.platform == Platform::kWindows) set("THIMBLE_DLLTOOL", tools.dlltool);
  return settings;
}

// Turns ninja's "[3/80] ..." into a count that is overwritten on a terminal, and into a few lines elsewhere.
class Progress {
 public:
  explicit Progress(std::string label) : label_(std::move(label)) {}

  void operator()(const std::string& line) {
    int done = 0;
    int total = 0;
    char slash = 0;
    if (!line.starts_with('[') || !(std::istringstream(line.substr(1)) >> done >> slash >> total) || done == 0) return;
    const std::string count = cli::text("{}: built {} of {}", label_, done, total);
    if (has_terminal()) {
      std::fprintf(stderr, "%s\x1b[K%c", count.c_str(), done == total ? '\n' : '\r');
    } else if (done % kStepsPerLine == 0) {
      cli::note(count);
    }
  }

 private:
  static constexpr int kStepsPerLine = 40;
  std::string label_;
};

void run_step(const Command& command, const std::string& label, const fs::path& cache) {
  const Outcome outcome = attempt(command, Progress(label));
  if (outcome.succeeded) return;
  std::istringstream lines(outcome.output);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with('[')) cli::note(line);
  }
  cli::fail("{}: the build failed, for the reason above. It is in {}", label, cache.string());
}

std::optional<Command> read_emulator(const fs::path& build) {
  std::istringstream lines(cli::read_file((build / "emulator.txt").string()));
  Command words;
  for (std::string word; std::getline(lines, word);) words.push_back(word);
  return words.empty() ? std::nullopt : std::optional(words);
}

std::optional<Command> build_slice(const Tools& tools, const Target& target, const std::string& triple,
                                   const GeneratedFiles& generated, const fs::path& folder) {
  const Command settings = cmake_settings(tools, target, triple);
  const std::string name = !tools.toolchain.empty() ? "toolchain" : target.is_native() ? "host" : triple;
  const fs::path cache = cache_folder() / (name + "-" + fingerprint(shell_line(settings) + tools.identity));
  const fs::path build = cache / "build";
  const FolderLock lock(cache);

  // Building from a copy makes contents decide what is rebuilt, not dates or where Thimble is installed.
  mirror_folder(tools.kit, cache / "source");
  const fs::path stamp = build / "configured";
  const bool is_configured = fs::exists(stamp);
  if (!is_configured) fs::remove_all(build);
  for (const auto& [file, bytes] : generated) update_file(build / "generated" / file, bytes);
  const bool is_sliced = target.triples.size() > 1 && tools.toolchain.empty();
  const std::string label = target.name + (is_sliced ? " for " + triple.substr(0, triple.find('-')) : "");
  cli::note(label + (is_configured ? ": linking" : ": compiling the runtime, once for this target"));
  if (!is_configured) {
    Command configure = {tools.cmake.string(), "-S", (cache / "source/kit").string(), "-B", build.string()};
    configure.insert(configure.end(), settings.begin(), settings.end());
    run_step(configure, label, cache);
    update_file(stamp, "");
  }
  run_step({"env", "NINJA_STATUS=[%f/%t] ", tools.cmake.string(), "--build", build.string()}, label, cache);
  fs::create_directories(folder);
  fs::copy(build / "out", folder, fs::copy_options::recursive);
  return read_emulator(build);
}

}  // namespace

std::optional<Command> build_target(const Tools& tools, const Target& target, const GeneratedFiles& generated,
                                    const fs::path& folder) {
  if (target.triples.size() == 1 || !tools.toolchain.empty()) {
    return build_slice(tools, target, target.triples[0], generated, folder);
  }
  for (const std::string& triple : target.triples) build_slice(tools, target, triple, generated, folder / triple);
  for (const char* file : {"lib/libthimble.a", "bin/thimble-selftest"}) {
    fs::create_directories((folder / file).parent_path());
    Command join = {tools.lipo.string(), "-create", "-output", (folder / file).string()};
    for (const std::string& triple : target.triples) join.push_back((folder / triple / file).string());
    execute(join);
  }
  for (const std::string& triple : target.triples) fs::remove_all(folder / triple);
  return std::nullopt;
}

}  // namespace thimble::tailor
