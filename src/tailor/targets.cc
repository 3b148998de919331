#include "tailor/targets.h"

#include <algorithm>

#include "tailor/tailor.h"

namespace thimble::tailor {
namespace {

#if defined(__linux__) && defined(__x86_64__)
constexpr std::string_view kLinuxHostCpu = "x86_64";
#elif defined(__linux__) && defined(__aarch64__)
constexpr std::string_view kLinuxHostCpu = "aarch64";
#else
constexpr std::string_view kLinuxHostCpu = "none";
#endif

std::vector<Target> known_targets() {
  using enum Platform;
  return {
      {"host"},
      {"linux-x86_64", kLinux, {"x86_64-linux-gnu"}, "x86_64", "amd64"},
      {"linux-arm64", kLinux, {"aarch64-linux-gnu"}, "aarch64", "arm64"},
      {"linux-armv7", kLinux, {"arm-linux-gnueabihf"}, "arm", "armhf"},
      {"android-arm64-v8a", kAndroid, {"aarch64-linux-android26"}, "aarch64"},
      {"android-armeabi-v7a", kAndroid, {"armv7a-linux-androideabi26"}, "arm"},
      {"android-x86", kAndroid, {"i686-linux-android26"}, "i386"},
      {"android-x86_64", kAndroid, {"x86_64-linux-android26"}, "x86_64"},
      {"ios-arm64", kIos, {"arm64-apple-ios13.0"}},
      {"ios-simulator", kIos, {"arm64-apple-ios14.0-simulator", "x86_64-apple-ios13.0-simulator"}},
      {"windows-x86", kWindows, {"i686-w64-mingw32"}, "i386"},
      {"windows-x64", kWindows, {"x86_64-w64-mingw32"}, "x86_64"},
  };
}

bool is_named(const Target& target, const std::string& name) {
  return target.name == name || (target.is_bare() && name == target.name.substr(0, target.name.find('-')));
}

}  // namespace

bool Target::is_native() const { return name == "host" || (platform == Platform::kLinux && cpu == kLinuxHostCpu); }

std::vector<std::string> target_names() {
  std::vector<std::string> names;
  for (const Target& target : known_targets()) names.push_back(target.name);
  names.insert(names.end(), {"android", "ios", "windows"});
  return names;
}

std::vector<Target> find_targets(const std::vector<std::string>& names) {
  std::vector<Target> targets;
  for (const std::string& name : names) {
    std::vector<Target> named = known_targets();
    std::erase_if(named, [&](const Target& target) { return !is_named(target, name); });
    if (named.empty()) named.push_back({name});
    for (const Target& target : named) {
      if (std::ranges::count(targets, target.name, &Target::name) == 0) targets.push_back(target);
    }
  }
  return targets;
}

}  // namespace thimble::tailor
