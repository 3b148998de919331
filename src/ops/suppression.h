// SuppressBoxes(boxes [..., N, 4], scores [..., N], limit, overlap_threshold, score_threshold?, sigma?): greedy
// non-maximum suppression on each row of scores, to whose leading axes those of the boxes broadcast.
//
// Gives (indices [..., K], scores [..., K], counts [...]) for K = min(limit, N): the kept boxes, best first, with zeros
// after the count. A box is two opposite corners (y, x, y, x). It is kept if it scores above score_threshold and its
// intersection over union with no kept box is above overlap_threshold. With a positive sigma, each kept box instead
// multiplies the others' scores by exp(-overlap^2 / (2 * sigma)).
#pragma once

#include <cstdint>

namespace thimble {

struct SuppressBoxesAttrs {
  int32_t given_overlaps = 0;  // input 0 is the overlaps [..., N, N], rather than the boxes
  int32_t suppress_equal = 0;  // an overlap equal to the threshold suppresses too
  int32_t soft_and_hard = 0;   // the overlap threshold holds even with a positive sigma
};

}  // namespace thimble
