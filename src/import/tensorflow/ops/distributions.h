// Random numbers from distributions that take rejection to draw. They are not the ones that TensorFlow draws.
#pragma once

#include "import/common/random.h"

namespace thimble::tf {

// The parameter is float64 and has the shape of the result, which is float64 too.
Value random_gamma(Builder& b, const lower::RandomStream& stream, Value concentration);
Value random_poisson(Builder& b, const lower::RandomStream& stream, Value rate);

}  // namespace thimble::tf
