// The machines that a library can be tailored for.
#pragma once

#include <string>
#include <vector>

namespace thimble::tailor {

// kOther is whatever a toolchain file builds for, or a host that is not Linux.
enum class Platform { kLinux, kAndroid, kIos, kWindows, kOther };

struct Target {
  // Whether clang builds it with our own C declarations, and needs nothing of the target's.
  bool is_bare() const { return platform != Platform::kLinux && platform != Platform::kOther; }
  // Whether this machine is one of them.
  bool is_native() const;
  std::string android_abi() const { return name.substr(name.find('-') + 1); }

  std::string name;
  Platform platform = Platform::kOther;
  std::vector<std::string> triples = {""};  // one for each architecture in the library
  std::string cpu = {};                     // as qemu names it
  std::string debian_cpu = {};
};

// Groups are expanded, and repeats dropped. A name that is not known gives a kOther target.
std::vector<Target> find_targets(const std::vector<std::string>& names);

}  // namespace thimble::tailor
