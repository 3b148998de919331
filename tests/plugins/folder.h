// A folder of plug-ins for one test, and sessions that use it.
#pragma once

#include <doctest/doctest.h>
#include <unistd.h>

#include <filesystem>

#include "graph/writer.h"
#include "support/runner.h"

namespace thimble::test {

namespace fs = std::filesystem;
using Strings = std::vector<std::string>;

inline bool has(const std::string& text, const std::string& words) { return text.find(words) != std::string::npos; }

class Folder {
 public:
  explicit Folder(const fs::path& own = fs::temp_directory_path() / ("thimble-" + std::to_string(getpid())))
      : path(own) {
    fs::remove_all(path);
    fs::create_directories(path);
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() { fs::remove_all(path); }

  // A copy of one of CMakeLists.txt's fixtures.
  void add(const std::string& fixture, const std::string& name) const {
    fs::create_directories((path / name).parent_path());
    fs::copy_file(fs::path(FIXTURES) / (fixture + ".so"), path / name);
  }
  void link(const std::string& target, const std::string& name) const { fs::create_symlink(target, path / name); }

  fs::path path;
};

// A Runner that keeps the warnings that it is given.
struct Watched {
  Watched(Module module, const Setup& setup) {
    module.inputs.resize(module.graphs[0].inputs.size(), {{"in"}});
    module.outputs.resize(module.graphs[0].outputs.size(), {{"out"}});
    program = write_program(module);
    thimble_model_options options = {};
    options.log = [](void* user, thimble_log_level level, const char* message) {
      if (level == THIMBLE_LOG_WARNING) static_cast<Strings*>(user)->emplace_back(message);
    };
    options.log_user = &warnings;
    options.operators = module.custom_operators.first;
    options.operator_count = module.custom_operators.count;
    runner.emplace(std::span(program.data(), program.capacity()), setup, options);
  }

  Strings warnings;
  Buffer program;
  std::optional<Runner> runner;
};

}  // namespace thimble::test
