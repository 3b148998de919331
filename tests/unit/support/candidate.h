// The backend that thimble-conformance was asked to check.
#pragma once

#include <climits>
#include <optional>

#include "support/runner.h"

namespace thimble::test {

// Of the nodes that were offered to it.
struct Tally {
  int taken = 0;
  int offered = 0;
};

struct Candidate {
  Setup setup;                // its list has it first, and then the reference for the nodes that it refuses
  int most_models = INT_MAX;  // in each case
  Tally tally = {};
};

// With none, as in the unit tests, the cases check the cpu backend at every instruction set.
inline std::optional<Candidate> candidate;

}  // namespace thimble::test
