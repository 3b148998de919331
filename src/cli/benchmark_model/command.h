// thimble bench, when it is given any of benchmark_model's flags.
#pragma once

#include "cli/benchmark_model/flags.h"
#include "cli/commands.h"

namespace thimble::cli {

void benchmark_model_command(BenchOptions options, const BenchmarkFlags& flags);

}  // namespace thimble::cli
