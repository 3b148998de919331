// A NuGet package of the C# library and the tailored ones.
#pragma once

#include "tailor/tools.h"

namespace thimble::tailor {

// NuGet's name for the target's platform; empty if .NET cannot load its library.
std::string runtime_identifier(const Target& target);

// Throws if there is no .NET SDK to pack with.
void require_dotnet_sdk();

// From the targets, which are built. Returns the package's path in the output.
fs::path write_nuget_package(const Tools& tools, const std::vector<Target>& targets, const fs::path& output);

}  // namespace thimble::tailor
