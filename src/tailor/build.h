// Builds a target's library in the cache, where all that does not depend on the models is kept for the next time.
#pragma once

#include <map>
#include <optional>

#include "tailor/tools.h"

namespace thimble::tailor {

// The files that the kit reads from generated/, by name.
using GeneratedFiles = std::map<std::string, std::string>;

// Fills `folder` with lib/ and bin/. Returns the words to put before a program of the target to run it here, if CMake
// knows any.
std::optional<Command> build_target(const Tools& tools, const Target& target, const GeneratedFiles& generated,
                                    const fs::path& folder);

}  // namespace thimble::tailor
