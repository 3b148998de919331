// CtcBeamSearch(scores [T, B, classes], lengths [B]): (labels [paths, B, T], log-probabilities [B, paths]).
//
// The likeliest sequences of labels under connectionist temporal classification, best first and filled up with -1. The
// scores go through a softmax, and the last class is the blank.
#pragma once

#include <cstdint>

namespace thimble {

struct CtcBeamSearchAttrs {
  int32_t width = 1;
  int32_t paths = 1;
  int32_t merge_repeated = 0;  // a label that follows itself is left out, even where a blank came between
};

}  // namespace thimble
