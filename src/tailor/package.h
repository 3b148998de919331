// What goes into the output beside the libraries.
#pragma once

#include "tailor/models.h"
#include "tailor/tools.h"

namespace thimble::tailor {

// The headers, the CMake package and the models.
void write_shared_files(const Tools& tools, std::span<const CompiledModel> models, const fs::path& output);

// From the iOS targets among these, which are built; nothing if there are none.
void write_xcframework(const Tools& tools, const std::vector<Target>& targets, const fs::path& output);

// Writes TARGET/size.txt, and returns the library's path in the output and its size.
std::string write_size_report(const Target& target, const Selection& selection, std::span<const CompiledModel> models,
                              const fs::path& output);

}  // namespace thimble::tailor
