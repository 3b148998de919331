// Converts many float16s at once, as from_float16 and to_float16 do one.
#pragma once

#include <cstdint>
#include <span>

namespace thimble {

void widen_halves(std::span<const uint16_t> from, float* to);
void narrow_to_halves(std::span<const float> from, uint16_t* to);

}  // namespace thimble
