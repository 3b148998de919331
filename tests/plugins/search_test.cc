// Each rule by which plug-ins are found.
#include "backends/plugin/search.h"

#include <sys/stat.h>

#include <fstream>
#include <map>

#include "folder.h"

namespace thimble::test {
namespace {

// Files go by their names alone.
struct Found {
  explicit Found(const char* folder) {
    Pool memory;
    LoadedPlugins plugins;
    const auto report = [&](const char* path, const char* reason, bool is_fault) {
      CHECK((is_fault ? faults : remarks).emplace(fs::path(path).filename(), reason).second);
    };
    check(plugin::search(folder, report, memory, plugins.backends));
    for (const Backend* backend : plugins.backends) {
      paths.emplace_back(static_cast<const plugin::Plugin*>(backend)->path);
      loaded.push_back(backend->name + (" from " + fs::path(paths.back()).filename().string()));
    }
    unload_plugins(plugins);
  }
  explicit Found(const Folder& folder) : Found(folder.path.c_str()) {}

  Strings loaded;
  Strings paths;
  std::map<std::string, std::string> faults;
  std::map<std::string, std::string> remarks;
};

// It is skipped for this reason, and the search goes on.
void check_skipped(const Folder& folder, const std::string& reason) {
  folder.add("second", "Z_Good_backend.so");
  Found found(folder);
  CHECK(found.loaded == Strings{"Second from Z_Good_backend.so"});
  CHECK(found.faults.size() == 1);
  CHECK_MESSAGE(has(found.faults["A_Bad_backend.so"], reason), found.faults["A_Bad_backend.so"]);
}

void check_skipped(const std::string& fixture, const std::string& reason) {
  INFO(fixture);
  const Folder folder;
  folder.add(fixture, "A_Bad_backend.so");
  check_skipped(folder, reason);
}

}  // namespace

TEST_CASE("names") {
  for (const char* name : {"Arm_GpuAcc_backend.so", "Arm_GpuAcc_backend.so.1", "Arm_GpuAcc_backend.so.10.1.27",
                           "Arm123_GpuAcc_backend.so", "1_2_backend.so", "libArm_SampleDynamic_backend.so"}) {
    const Folder folder;
    folder.add("first", name);
    CHECK(Found(folder).loaded == Strings{std::string("First from ") + name});
  }
  for (const char* name :
       {"Arm_GpuAcc_backend.so.", "Arm_GpuAcc_backend.so.1.", "Arm_GpuAcc_backend.so.3.4..5",
        "Arm_GpuAcc_backend.so.1,1", "Arm_GpuAcc_backend.so.1a", "Arm%Co_GpuAcc_backend.so", "Arm_Gpu.Acc_backend.so",
        "_GpuAcc_backend.so", "Arm__backend.so", "GpuAcc_backend.so", "Arm_Gpu_Acc_backend.so", "Arm_GpuAcc.so",
        "Arm_GpuAcc_backend", "Arm_GpuAcc_backend_v1.2.so", "Arm_GpuAcc_backend.sox", "Ärm_GpuAcc_backend.so",
        "Arm_GpuAcc_backend.so\n"}) {
    INFO(name);
    const Folder folder;
    folder.add("first", name);
    const Found found(folder);
    CHECK((found.loaded.empty() && found.faults.empty()));
  }
}

TEST_CASE("a folder is read in order of name, and not recursively") {
  const Folder folder;
  folder.add("first", "b_x_backend.so");
  folder.add("second", "a_x_backend.so");
  folder.add("first", "B_x_backend.so");
  folder.add("no_entry", "inner/A_x_backend.so");
  Found found(folder);
  CHECK(found.loaded == Strings{"First from B_x_backend.so", "Second from a_x_backend.so"});
  CHECK(found.faults.size() == 1);
  CHECK(has(found.faults["b_x_backend.so"], "\"First\" has been loaded already"));
}

TEST_CASE("a chain of versioned links loads once, with no warning") {
  const Folder folder;
  folder.add("first", "A_B_backend.so.1.2.3");
  folder.link("A_B_backend.so.1.2.3", "A_B_backend.so.1.2");
  folder.link("A_B_backend.so.1.2", "A_B_backend.so.1");
  folder.link("A_B_backend.so.1", "A_B_backend.so");
  const Found found(folder);
  CHECK(found.loaded == Strings{"First from A_B_backend.so"});
  CHECK(found.faults.empty());
  CHECK(found.remarks.size() == 3);
}

TEST_CASE("it is a link's own name that must match") {
  const Folder folder;
  folder.add("first", "elsewhere/any name");
  folder.add("second", "elsewhere/A_C_backend.so");
  folder.link("elsewhere/any name", "A_B_backend.so");
  folder.link("elsewhere/A_C_backend.so", "libsecond.so");
  CHECK(Found(folder).loaded == Strings{"First from A_B_backend.so"});
}

TEST_CASE("a link that dangles or loops is skipped") {
  for (const char* target : {"gone.so", "A_Bad_backend.so"}) {
    const Folder folder;
    folder.link(target, "A_Bad_backend.so");
    check_skipped(folder, "a link that leads nowhere");
  }
}

TEST_CASE("versions") {
  constexpr plugin::Version kHost = {2, 4};
  CHECK((kHost.takes({2, 1}) && kHost.takes({2, 4})));
  CHECK_FALSE((kHost.takes({2, 5}) || kHost.takes({1, 0}) || kHost.takes({1, 4}) || kHost.takes({3, 0})));
  check_skipped("older_major", "built for version 0.0");
  check_skipped("newer_major", "built for version 2.0");
  check_skipped("newer_minor", "built for version 1.1");
}

TEST_CASE("a backend needs a name of its own") {
  for (const char* fixture : {"empty_name", "null_name", "unknown_name"}) check_skipped(fixture, "has no name");
  check_skipped("comma_name", "has a comma");
  check_skipped("named_cpu", "\"cpu\" is the name of a built-in backend");
  check_skipped("named_alias", "\"CpuRef\" is the name of a built-in backend");
}

TEST_CASE("a library that is no plug-in is skipped") {
  check_skipped("no_entry", "does not export thimble_backend_entry");
  check_skipped("null_table", "returns NULL");
  check_skipped("no_run", "lacks `refusal` or `run`");
  check_skipped("arm_nn", "built for Arm NN");
  check_skipped("needs_arm_nn", "built for Arm NN");
}

TEST_CASE("what is no library is skipped") {
  const Folder folder;
  const fs::path file = folder.path / "A_Bad_backend.so";
  SUBCASE("text") { std::ofstream(file) << std::string(200, 'x'); }
  SUBCASE("an empty file") { std::ofstream(file) << ""; }
  SUBCASE("a folder") { fs::create_directory(file); }
  SUBCASE("a pipe") { REQUIRE(mkfifo(file.c_str(), 0600) == 0); }
  check_skipped(folder, "cannot ");
}

TEST_CASE("a library that is cut short is skipped") {
  for (const int size : {40, 64, 300, 1000, 4096}) {
    const Folder folder;
    folder.add("first", "A_Bad_backend.so");
    fs::resize_file(folder.path / "A_Bad_backend.so",
                    std::min<uintmax_t>(size, fs::file_size(folder.path / "A_Bad_backend.so") / 3));
    check_skipped(folder, "cannot load the library");
  }
}

TEST_CASE("a path that is not ASCII") {
  const Folder folder;
  folder.add("first", "模型 é/A_B_backend.so");
  CHECK(Found((folder.path / "模型 é").c_str()).loaded == Strings{"First from A_B_backend.so"});
}

// CMakeLists.txt names b, a relative one, a missing one, "é" a, and b again.
TEST_CASE("the build's folders") {
  const Folder built_in(BUILT_IN);
  built_in.add("first", "b/Z_Z_backend.so");
  built_in.add("first", "\"é\" a/A_A_backend.so");
  built_in.add("second", "\"é\" a/Z_Z_backend.so");

  SUBCASE("are searched in order, once each, and one name may be in two") {
    Found found(nullptr);
    CHECK(found.paths == Strings{BUILT_IN "/b/Z_Z_backend.so", BUILT_IN "/\"é\" a/Z_Z_backend.so"});
    CHECK(found.remarks.empty());
    CHECK(found.faults.size() == 3);
    CHECK(has(found.faults["relative"], "not absolute"));
    CHECK(has(found.faults["missing"], "No such file"));
    CHECK(has(found.faults["A_A_backend.so"], "loaded already, from " BUILT_IN "/b/Z_Z_backend.so"));
  }
  SUBCASE("serve a session that names a plug-in, and only such a one") {
    CHECK(Watched({}, {.backend = "Second"}).warnings.size() == 3);
    CHECK(Watched({}, {.backend = "cpu"}).warnings.empty());
  }
  SUBCASE("are all replaced by the session's") {
    const Folder folder;
    folder.add("second", "A_B_backend.so");
    CHECK(Found(folder).loaded == Strings{"Second from A_B_backend.so"});
  }
  SUBCASE("do not stand in for one of the session's that is bad") {
    for (const char* bad : {BUILT_IN "/missing", BUILT_IN "/b/Z_Z_backend.so", "", BUILT_IN "/b:" BUILT_IN "/b"}) {
      const Found found(bad);
      CHECK((found.loaded.empty() && found.faults.size() == 1));
    }
  }
}

TEST_CASE("the working directory is never searched") {
  const Folder folder;
  folder.add("first", "A_B_backend.so");
  folder.add("first", "relative/A_B_backend.so");
  const fs::path before = fs::current_path();
  fs::current_path(folder.path);
  for (const char* path : {".", "./", "", "relative", static_cast<const char*>(nullptr)})
    CHECK(Found(path).loaded.empty());
  fs::current_path(before);
}

}  // namespace thimble::test
