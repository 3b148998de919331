// A profile in the forms that benchmark_model writes. Its "nodes" are Thimble's steps.
#pragma once

#include "cli/reports.h"

namespace thimble::cli {

struct OpProfile {
  std::vector<StepReport> first;  // of the first run
  std::vector<StepReport> mean;
  size_t runs = 0;
};

std::string profile_text(const OpProfile& profile, bool as_csv);
// A tflite.profiling.BenchmarkProfilingData.
std::string profile_proto(const OpProfile& profile, const std::string& model_name);

}  // namespace thimble::cli
