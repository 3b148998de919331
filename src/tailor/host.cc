#include "tailor/host.h"

#include <fcntl.h>
#include <unistd.h>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif
#ifndef _WIN32
#include <sys/file.h>
#endif

#include <array>
#include <cstdio>
#include <cstring>

#include "base/os.h"
#include "cli/errors.h"
#include "cli/platform.h"
#include "cli/print.h"

namespace thimble::tailor {

std::string shell_line(const Command& command) {
  std::string line;
  for (const std::string& word : command) {
    line += line.empty() ? "'" : " '";
    for (const char letter : word) line += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    line += '\'';
  }
  return line;
}

Outcome attempt(const Command& command, const std::function<void(const std::string&)>& watch) {
  std::FILE* pipe = popen((shell_line(command) + " </dev/null 2>&1").c_str(), "r");
  cli::require(pipe != nullptr, "cannot start {}: {}", command[0], std::strerror(errno));
  Outcome outcome;
  for (std::array<char, 1024> line = {}; std::fgets(line.data(), line.size(), pipe) != nullptr;) {
    outcome.output += line.data();
    if (watch) watch(line.data());
  }
  outcome.succeeded = pclose(pipe) == 0;
  std::erase(outcome.output, '\r');
  if (outcome.output.ends_with('\n')) outcome.output.pop_back();
  return outcome;
}

std::string execute(const Command& command) {
  Outcome outcome = attempt(command);
  cli::require(outcome.succeeded, "{} failed: {}", cli::joined(command, " "), outcome.output);
  return std::move(outcome.output);
}

std::string environment(const char* name) {
  const char* value = os::environment(name);
  return value != nullptr ? value : "";
}

fs::path find_program(const std::string& name) {
  const Outcome found = attempt({"command", "-v", name});
  return found.succeeded ? fs::absolute(found.output) : fs::path();
}

fs::path own_program() {
#ifdef __APPLE__
  std::array<char, 4096> path = {};
  uint32_t size = path.size();
  _NSGetExecutablePath(path.data(), &size);
  return fs::canonical(path.data());
#else
  return fs::canonical("/proc/self/exe");
#endif
}

fs::path cache_folder() {
  for (const auto& [variable, below] : {std::pair("THIMBLE_CACHE_DIR", "tailor"),
                                        {"XDG_CACHE_HOME", "thimble/tailor"},
                                        {"HOME", ".cache/thimble/tailor"}}) {
    if (!environment(variable).empty()) return fs::absolute(environment(variable)) / below;
  }
  cli::fail("there is no home folder to keep builds in. Set THIMBLE_CACHE_DIR");
}

bool has_terminal() { return isatty(STDERR_FILENO) != 0; }

FolderLock::FolderLock(const fs::path& folder) {
  cli::make_folder(folder.string());
  descriptor_ = open(folder.string().c_str(), O_RDONLY);
  cli::require(descriptor_ >= 0, "{}: {}", folder.string(), std::strerror(errno));
#ifndef _WIN32
  if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
  cli::note("waiting for another run that is using " + folder.string());
  flock(descriptor_, LOCK_EX);
#endif
}

FolderLock::~FolderLock() {
#ifndef _WIN32
  // Or a server that a tool has left running would keep it.
  flock(descriptor_, LOCK_UN);
#endif
  close(descriptor_);
}

}  // namespace thimble::tailor
