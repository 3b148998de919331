// Random numbers, which for the same seeds are the ones that TensorFlow draws.
#pragma once

#include "graph/builder.h"
#include "ops/generate.h"

namespace thimble::lower {

// The inputs of Random.
struct RandomStream {
  Value key;
  Value counter;
};

// What a stateless operator makes of its two seeds: a uint64 key [1] and counter [2].
RandomStream stream_from_seeds(Builder& b, Value seeds);
// A stream in a new variable, which each run moves on by enough for a tensor of this shape. If both seeds are 0, it
// is unlike any other in the model, but the same in every Session.
RandomStream stateful_stream(Builder& b, int64_t seed, int64_t second_seed, Value shape);

Value random(Builder& b, const RandomStream& stream, Distribution distribution, Value shape, DType type);
// In [low, high), of their type.
Value random_integers(Builder& b, const RandomStream& stream, Value shape, Value low, Value high);
// For logits [B, classes], `samples` draws of a class from each row: [B, samples].
Value random_classes(Builder& b, const RandomStream& stream, Value logits, Value samples, DType type);

}  // namespace thimble::lower
