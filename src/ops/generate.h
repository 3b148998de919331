// Operators that make elements from a few numbers.
//
// Range(start, limit, delta): start, start + delta, ... up to but not including the limit.
// Random(shape, key, counter): numbers from Philox-4x32-10, the same as TensorFlow draws. The key is 8 bytes of
//   integers and the counter 16. It keeps no state: a stream that moves on holds its counter in a variable.
#pragma once

#include <cstdint>

namespace thimble {

enum class Distribution : int32_t {
  kUniform,          // floats in [0, 1), or integers with every bit random
  kNormal,           // mean 0 and deviation 1
  kTruncatedNormal,  // likewise, drawn again if 2 or more from 0
  kCount
};

struct RandomAttrs {
  Distribution distribution = Distribution::kUniform;
};

}  // namespace thimble
