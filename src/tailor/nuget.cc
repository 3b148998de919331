#include "tailor/nuget.h"

#include <chrono>
#include <map>

#include "cli/errors.h"
#include "cli/platform.h"
#include "cli/print.h"
#include "tailor/files.h"
#include "thimble/thimble.h"

namespace thimble::tailor {
namespace {

// The SDK would otherwise report, look for updates, and install a certificate.
Command dotnet(const Command& arguments) {
  Command command = {"env",
                     "DOTNET_CLI_TELEMETRY_OPTOUT=1",
                     "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1",
                     "DOTNET_SKIP_WORKLOAD_INTEGRITY_CHECK=1",
                     "DOTNET_GENERATE_ASPNET_CERTIFICATE=0",
                     "DOTNET_NOLOGO=1",
                     "dotnet"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

// NuGet keeps the first package that it sees of each version, so each tailoring needs a higher one.
std::string package_version() {
  using namespace std::chrono;
  const auto age = duration_cast<seconds>(system_clock::now() - sys_days(2025y / January / 1));
  return cli::text("{}.{}", thimble_version(), static_cast<int64_t>(age.count()));
}

}  // namespace

std::string runtime_identifier(const Target& target) {
  const std::map<std::string, std::string> identifiers = {{"linux-x86_64", "linux-x64"},
                                                          {"linux-arm64", "linux-arm64"},
                                                          {"linux-armv7", "linux-arm"},
                                                          {"android-arm64-v8a", "android-arm64"},
                                                          {"android-armeabi-v7a", "android-arm"},
                                                          {"android-x86", "android-x86"},
                                                          {"android-x86_64", "android-x64"},
                                                          {"windows-x86", "win-x86"},
                                                          {"windows-x64", "win-x64"}};
  for (const auto& [name, identifier] : identifiers) {
    if (name == target.name || (target.name == "host" && find_targets({name})[0].is_native())) return identifier;
  }
  return "";
}

void require_dotnet_sdk() {
  cli::require(attempt(dotnet({"--version"})).succeeded,
               "--nuget needs the .NET SDK, 8 or later, with `dotnet` on the PATH. conda-forge has it as dotnet-sdk");
}

fs::path write_nuget_package(const Tools& tools, const std::vector<Target>& targets, const fs::path& output) {
  cli::note("packing for NuGet");
  // MSBuild reads a meaning into many letters of a path, so it never sees the user's.
  const fs::path project = cache_folder() / "nuget";
  const FolderLock lock(project);
  mirror_folder(tools.kit / "bindings/dotnet", project);
  for (const Target& target : targets) {
    const std::string identifier = runtime_identifier(target);
    if (identifier.empty()) continue;
    const char* library = target.platform == Platform::kWindows ? "thimble.dll" : "libthimble.so";
    update_file(project / "runtimes" / identifier / "native" / library,
                cli::read_file((output / target.name / "lib" / library).string()));
  }
  const std::string version = package_version();
  execute(dotnet({"pack", (project / "Thimble.Net.csproj").string(), "--disable-build-servers", "-maxcpucount:1",
                  "-p:ImportDirectoryBuildProps=false", "-p:ImportDirectoryBuildTargets=false",
                  cli::text("-p:Version={}", thimble_version()), "-p:PackageVersion=" + version}));
  const fs::path name = "Thimble.Tailored." + version + ".nupkg";
  update_file(output / "nuget" / name, cli::read_file((project / "bin/Release" / name).string()));
  return "nuget" / name;
}

}  // namespace thimble::tailor
