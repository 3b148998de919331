// What the steps of a Session's plan cost.
#pragma once

#include "cli/reports.h"
#include "runtime/session.h"

namespace thimble::cli {

// The steps that are planned, after so many runs with profiling on. Multiplies are counted in the main graph only.
std::vector<StepReport> planned_steps(const Session& session, size_t runs);

// The slowest first.
std::vector<KernelReport> by_kernel(const std::vector<StepReport>& steps);

}  // namespace thimble::cli
