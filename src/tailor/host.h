// What tailoring asks of the machine that it runs on: Linux or macOS.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace thimble::tailor {

namespace fs = std::filesystem;
using Command = std::vector<std::string>;

struct Outcome {
  bool succeeded = false;
  std::string output;  // with its errors, less the last newline
};

// As a POSIX shell reads it, each word whole.
std::string shell_line(const Command& command);
// `watch` sees each line as it comes.
Outcome attempt(const Command& command, const std::function<void(const std::string&)>& watch = {});
// Returns the output, or throws it if the command fails.
std::string execute(const Command& command);

// Empty if it is not set.
std::string environment(const char* name);
// Empty if it is not on the PATH.
fs::path find_program(const std::string& name);
fs::path own_program();
// Where builds are kept between runs.
fs::path cache_folder();
bool has_terminal();

// Waits until no other run holds this folder. Programs that are started meanwhile hold it too, should they outlive us.
class FolderLock {
 public:
  explicit FolderLock(const fs::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  int descriptor_ = -1;
};

}  // namespace thimble::tailor
