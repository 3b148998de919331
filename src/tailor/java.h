// What tailoring does for Java: the AAR, and the operators of the DJL engine.
#pragma once

#include <optional>

#include "tailor/models.h"
#include "tailor/tools.h"

namespace thimble::tailor {

// Adds what the DJL engine runs its array operations with.
void keep_djl_operators(Selection& selection);

// Writes thimble.aar into `output`, taking the aar/ folders of the Android targets among these, and returns a line for
// the report. With no such target or no JDK it writes and returns nothing.
std::optional<std::string> write_aar(const Options& options, const Tools& tools, const std::vector<Target>& targets,
                                     const fs::path& output);

}  // namespace thimble::tailor
