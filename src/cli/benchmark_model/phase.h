// One of benchmark_model's two series of runs: the warm-up, or the regular ones.
#pragma once

#include <functional>

#include "cli/benchmark_model/flags.h"
#include "runtime/session.h"

namespace thimble::cli {

// In microseconds, and 0 if there were no runs.
struct Phase {
  size_t count = 0;
  double first = 0;
  double mean = 0;
};

// Goes on until both the count and the time that these two flags give are reached, or --max_secs is. Prints the lines
// that benchmark_model does.
Phase run_phase(Session& session, const BenchmarkFlags& flags, const char* count_flag, const char* seconds_flag,
                const std::function<void()>& after_first = {});

}  // namespace thimble::cli
