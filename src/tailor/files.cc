#include "tailor/files.h"

#include <unistd.h>

#include "cli/errors.h"
#include "cli/platform.h"

namespace thimble::tailor {

std::set<fs::path> files_in(const fs::path& folder) {
  std::set<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder, fs::directory_options::follow_directory_symlink)) {
    if (entry.is_regular_file()) files.insert(entry.path().lexically_relative(folder));
  }
  return files;
}

void update_file(const fs::path& path, std::string_view bytes) {
  if (fs::exists(path) && fs::file_size(path) == bytes.size() && cli::read_file(path.string()) == bytes) return;
  fs::create_directories(path.parent_path());
  cli::StagedFile(path.string(), bytes).commit();
}

void mirror_folder(const fs::path& from, const fs::path& to) {
  const std::set<fs::path> files = files_in(from);
  for (const fs::path& file : files) update_file(to / file, cli::read_file((from / file).string()));
  for (const fs::path& file : files_in(to)) {
    if (!files.contains(file)) fs::remove(to / file);
  }
}

std::string fingerprint(std::string_view bytes) {
  const uint64_t hash = std::hash<std::string_view>()(bytes);
  std::string digits;
  for (int shift = 60; shift >= 0; shift -= 4) digits += "0123456789abcdef"[hash >> shift & 15];
  return digits;
}

Staging::Staging(const fs::path& destination)
    : destination_(fs::absolute(destination)),
      is_new_(!fs::exists(destination_)),
      lock_(destination_),
      folder_(destination_ / ".thimble-staging") {
  fs::remove_all(folder_);
  fs::create_directory(folder_);
}

Staging::~Staging() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
  // This removes only an empty folder.
  if (is_new_) fs::remove(destination_, ignored);
}

void Staging::publish() const {
  const std::set<fs::path> files = files_in(folder_);
  // All that is likely to fail comes before the first file is replaced.
  for (const fs::path& file : files) {
    const fs::path place = destination_ / file;
    cli::require(!fs::is_directory(place), "{} is a folder, where a file must go", place.string());
    cli::make_folder(place.parent_path().string());
    cli::require(access(place.parent_path().string().c_str(), W_OK) == 0, "cannot write to {}",
                 place.parent_path().string());
  }
  for (const fs::path& file : files) fs::rename(folder_ / file, destination_ / file);
}

}  // namespace thimble::tailor
