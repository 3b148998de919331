// Runs a target's self-test: natively, under an emulator, or on a phone.
#pragma once

#include <optional>

#include "tailor/tools.h"

namespace thimble::tailor {

// Says how it ran, or why it could not; throws if it fails. `emulator` is what build_target gave.
std::string check_target(const Tools& tools, const Target& target, const std::optional<Command>& emulator,
                         const fs::path& output);

}  // namespace thimble::tailor
