// The programs and headers that building needs.
#pragma once

#include "tailor/host.h"
#include "tailor/targets.h"

namespace thimble::tailor {

// Those that the targets do not need are empty.
struct Tools {
  fs::path kit;  // the runtime's sources, as Thimble installs them
  fs::path cmake;
  fs::path ninja;
  fs::path toolchain;
  fs::path clang;
  fs::path linker;
  fs::path archiver;
  fs::path objcopy;
  fs::path dlltool;
  fs::path lipo;
  fs::path libcxx;  // its headers
  // Changes when the compiler does.
  std::string identity;
};

// Throws one error that names all that are missing, with the command that installs them.
Tools find_tools(const std::vector<Target>& targets, const std::string& toolchain);

// A file of a Linux target's C or C++ library; empty if that is not installed.
fs::path find_target_file(const Tools& tools, const Target& target, const std::string& name);

}  // namespace thimble::tailor
