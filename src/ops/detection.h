// DetectObjects(offsets [1, N, 4 or more], scores [1, N, C], anchors [N, 4]): the last step of a single-shot detector.
//
// An anchor is (y, x, height, width). Its box's centre is moved by offset / scale times its size, and its size is
// multiplied by exp(offset / scale). The last `classes` columns of the scores count; any before them are background.
// Boxes are taken best first, and one is dropped if it overlaps a taken one too much.
//
// Gives float32 (boxes [1, D, 4], classes [1, D], scores [1, D], count [1]) for D = limit * classes_per_box, with zeros
// after the last. A box is (top, left, bottom, right).
#pragma once

#include <cstdint>

namespace thimble {

struct DetectObjectsAttrs {
  int32_t classes = 0;
  int32_t limit = 0;
  // If positive, each class is suppressed apart, and has at most this many boxes. Otherwise a box has the score of its
  // best class, and is listed once for each of its best classes_per_box.
  int32_t limit_per_class = 0;
  int32_t classes_per_box = 1;
  float least_score = 0;
  float most_overlap = 1;  // as intersection over union
  float scales[4] = {1, 1, 1, 1};
};

}  // namespace thimble
