// bench --trace.
#pragma once

#include <string>

#include "runtime/session.h"

namespace thimble::cli {

// Runs the Session a few more times, and writes when each step began and ended as a Chrome trace.
void write_trace(Session& session, const std::string& path);

}  // namespace thimble::cli
