// Files are replaced whole or not at all.
#include "cli/platform.h"

#include <filesystem>

#include "cli/files.h"

namespace thimble::cli {
namespace {

namespace fs = std::filesystem;

struct Folder {
  Folder() { fs::create_directories(root); }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    fs::remove_all(root, ignored);
  }

  std::string path(const std::string& name) const { return root.string() + "/" + name; }
  auto entries() const { return std::distance(fs::directory_iterator(root), fs::directory_iterator()); }

  fs::path root = fs::temp_directory_path() / ("thimble-test-" + std::to_string(os::now_nanoseconds()));
};

TEST_CASE_FIXTURE(Folder, "staged file: the old one stays until the commit, and nothing else is left") {
  const std::string file = path("é.bin");
  StagedFile(file, "old").commit();
  {
    const StagedFile dropped(file, "dropped");
    CHECK(read_file(file) == "old");
  }
  CHECK(read_file(file) == "old");
  StagedFile(file, "new\r\n").commit();
  CHECK(read_file(file) == "new\r\n");
  CHECK(entries() == 1);
}

TEST_CASE_FIXTURE(Folder, "staged file: a path that cannot be a file is refused by name") {
  make_folder(path("taken"));
  check_fails("taken: cannot replace it", [&] { StagedFile(path("taken"), "x").commit(); });
  check_fails("missing/file: cannot write it", [&] { StagedFile(path("missing/file"), "x").commit(); });
  check_fails("missing: cannot read it", [&] { read_file(path("missing")); });
  CHECK(entries() == 1);
}

#ifndef _WIN32
TEST_CASE_FIXTURE(Folder, "staged file: a link and the permissions are kept") {
  StagedFile(path("target"), "old").commit();
  fs::permissions(path("target"), fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("target", path("link"));
  StagedFile(path("link"), "new").commit();
  CHECK(fs::is_symlink(path("link")));
  CHECK(read_file(path("target")) == "new");
  CHECK((fs::status(path("target")).permissions() & fs::perms::others_read) == fs::perms::none);
}
#endif

}  // namespace
}  // namespace thimble::cli
