// All that the command asks of the operating system. Paths are UTF-8, and errors name them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace thimble::cli {

// The words after the program's name, in UTF-8. Also has the console take UTF-8.
std::vector<std::string> command_words(int argc, char** argv);

bool path_exists(const std::string& path);
// Not a folder, a pipe or a device.
bool is_plain_file(const std::string& path);
bool is_same_file(const std::string& path, const std::string& other);
// Pipes too.
std::string read_file(const std::string& path);
// With its parents.
void make_folder(const std::string& path);

// A file that is written beside its path, and takes the place of what is there only on commit().
class StagedFile {
 public:
  StagedFile(std::string path, std::string_view bytes);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  void commit();

 private:
  std::string path_;
  std::string target_;  // with links followed
  std::string staged_;
};

// The most memory that this process has held.
uint64_t peak_resident_bytes();

}  // namespace thimble::cli
