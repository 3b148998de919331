// A Swift package around the xcframework.
#pragma once

#include "tailor/tools.h"

namespace thimble::tailor {

// Nothing if the output has no xcframework.
void write_swift_package(const Tools& tools, const fs::path& output);

}  // namespace thimble::tailor
