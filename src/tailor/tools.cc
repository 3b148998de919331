#include "tailor/tools.h"

#include <algorithm>
#include <set>

#include "cli/errors.h"
#include "cli/platform.h"
#include "cli/print.h"

namespace thimble::tailor {
namespace {

#ifdef __APPLE__
constexpr bool kUsesHomebrew = true;
#else
constexpr bool kUsesHomebrew = false;
#endif

struct Package {
  std::string debian;
  std::string homebrew;
};

class Search {
 public:
  fs::path expect(fs::path found, const std::string& what, const Package& package) {
    if (found.empty()) {
      missing_.insert(what);
      packages_.insert(kUsesHomebrew ? package.homebrew : package.debian);
    }
    return found;
  }

  void finish() const {
    cli::require(missing_.empty(), "tailoring needs {}. To install what is missing, run `{} {}`",
                 cli::joined({missing_.begin(), missing_.end()}),
                 kUsesHomebrew ? "brew install" : "sudo apt-get install",
                 cli::joined({packages_.begin(), packages_.end()}, " "));
  }

 private:
  std::set<std::string> missing_;
  std::set<std::string> packages_;
};

fs::path if_exists(const fs::path& path) { return fs::exists(path) ? path : fs::path(); }

// The kit's set-up of libc++ is for one version of it.
fs::path find_clang(std::string& identity) {
  Command candidates = {"clang++-19", "clang++"};
  if (kUsesHomebrew) candidates.push_back(attempt({"brew", "--prefix", "llvm@19"}).output + "/bin/clang++");
  if (const std::string chosen = environment("THIMBLE_CLANG"); !chosen.empty()) candidates = {chosen};
  for (const std::string& candidate : candidates) {
    identity = attempt({candidate, "--version"}).output;
    if (identity.find("clang version 19.") == std::string::npos || identity.starts_with("Apple")) continue;
    // The rest of LLVM is beside the real program.
    const fs::path found = find_program(candidate);
    const fs::path real = if_exists(fs::canonical(found).replace_filename("clang++"));
    return real.empty() ? found : real;
  }
  return {};
}

fs::path find_llvm_tool(const fs::path& clang, const std::string& name) {
  fs::path tool = clang.empty() ? fs::path() : if_exists(clang.parent_path() / name);
  if (tool.empty()) tool = find_program(name + "-19");
  return tool.empty() ? find_program(name) : tool;
}

void find_llvm(const std::vector<Target>& targets, Search& search, Tools& tools) {
  const auto llvm_tool = [&](const char* name) {
    return search.expect(find_llvm_tool(tools.clang, name), name, {"llvm-19", "llvm@19"});
  };
  tools.clang = search.expect(find_clang(tools.identity), "clang 19", {"clang-19", "llvm@19"});
  tools.linker = search.expect(find_llvm_tool(tools.clang, "ld.lld"), "lld", {"lld-19", "lld@19"});
  tools.archiver = llvm_tool("llvm-ar");
  tools.objcopy = llvm_tool("llvm-objcopy");
  for (const Target& target : targets) {
    if (target.platform == Platform::kWindows) tools.dlltool = llvm_tool("llvm-dlltool");
    if (target.triples.size() > 1) tools.lipo = llvm_tool("llvm-lipo");
    if (target.is_bare()) {
      const fs::path headers = tools.clang.parent_path().parent_path() / "include/c++/v1";
      tools.libcxx = search.expect(tools.clang.empty() ? "" : if_exists(headers), "libc++'s headers",
                                   {"libc++-19-dev", "llvm@19"});
    } else if (kUsesHomebrew) {
      cli::require(target.is_native(), "on a Mac, {} needs --toolchain", target.name);
    } else if (!tools.clang.empty()) {
      search.expect(find_target_file(tools, target, "libstdc++.so"), "the C++ headers and C library of " + target.name,
                    {target.is_native() ? "g++" : "libstdc++-12-dev-" + target.debian_cpu + "-cross", ""});
    }
  }
}

}  // namespace

fs::path find_target_file(const Tools& tools, const Target& target, const std::string& name) {
  Command command = {tools.clang.string(), "-print-file-name=" + name};
  if (!target.is_native()) command.push_back("--target=" + target.triples[0]);
  const fs::path found = execute(command);
  return found.is_absolute() ? found : fs::path();
}

Tools find_tools(const std::vector<Target>& targets, const std::string& toolchain) {
  Tools tools;
  tools.kit = own_program().parent_path().parent_path() / "share/thimble";
  cli::require(fs::exists(tools.kit / "kit/CMakeLists.txt"),
               "the runtime's sources are not in {}. Install Thimble whole, with `cmake --install`",
               tools.kit.string());
  Search search;
  tools.cmake = search.expect(find_program("cmake"), "cmake", {"cmake", "cmake"});
  tools.ninja = search.expect(find_program("ninja"), "ninja", {"ninja-build", "ninja"});
  if (toolchain.empty()) {
    find_llvm(targets, search, tools);
  } else {
    tools.identity = cli::read_file(toolchain);
    tools.toolchain = fs::absolute(toolchain);
  }
  search.finish();
  return tools;
}

}  // namespace thimble::tailor
