// How far the calling thread's stack reaches.
#pragma once

#include <cstdint>

namespace thimble {

// The lowest address of the stack that holds `place`; 0 if the system cannot tell, as on a fiber.
uintptr_t stack_end(uintptr_t place);

}  // namespace thimble
