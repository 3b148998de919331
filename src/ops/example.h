// Reads serialized tf.train.Example and SequenceExample messages. See text.h for splits.
//
// ReadFeature(examples [N], key): (values, value splits, step splits), with values of string, float32 or int64. Each
//   example has some steps, and each step some values. A plain feature is one step, or none if it is missing.
#pragma once

#include <cstdint>

namespace thimble {

struct ReadFeatureAttrs {
  int32_t is_list = 0;  // among a SequenceExample's feature lists
  int32_t is_required = 0;
};

}  // namespace thimble
