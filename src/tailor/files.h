// Writing folders so that a failure or an interruption loses nothing.
#pragma once

#include <set>
#include <string_view>

#include "tailor/host.h"

namespace thimble::tailor {

// Relative to the folder. Links are followed.
std::set<fs::path> files_in(const fs::path& folder);
// Makes any parents. A file that has these bytes already is not touched, so that nothing is rebuilt for it.
void update_file(const fs::path& path, std::string_view bytes);
// Makes `to` hold just the files of `from`, touching only those that differ. Links are followed.
void mirror_folder(const fs::path& from, const fs::path& to);
// Sixteen hexadecimal digits that tell contents apart.
std::string fingerprint(std::string_view bytes);

// Gathers new files for a folder, which is left as it is until publish().
class Staging {
 public:
  explicit Staging(const fs::path& destination);
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  const fs::path& folder() const { return folder_; }
  // Each file takes the place of its namesake. Nothing else is removed: the destination may hold the user's own files.
  void publish() const;

 private:
  fs::path destination_;
  bool is_new_;
  FolderLock lock_;
  fs::path folder_;
};

}  // namespace thimble::tailor
