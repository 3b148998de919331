// What a delegate tells of its sessions when asked to.
#pragma once

#include <string>

#include "runtime/session.h"

namespace thimble::delegate {

// These two throw Error if the file cannot be written. It has a Graphviz graph for each session, one after another.
void start_plots(const std::string& path);
void add_plot(const std::string& path, const Session& session);

// Each step's mean time, after so many runs with profiling on.
void log_profile(const Session& session, int64_t runs);

}  // namespace thimble::delegate
