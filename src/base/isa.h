// The instruction sets that the cpu backend is compiled for.
#pragma once

#include <cstdint>

#include "base/status.h"

// The sets of this architecture, lowest first, as X(enumerator, name, A). cmake/isa.cmake has their flags.
#if defined(__x86_64__)
#define THIMBLE_ISAS(X, A) \
  X(kSse2, sse2, A) X(kSse4, sse4, A) X(kAvx2, avx2, A) X(kAvx512, avx512, A) X(kAvx512Vnni, avx512vnni, A)
#elif defined(__i386__)
#define THIMBLE_ISAS(X, A) X(kSse2, sse2, A) X(kSse4, sse4, A)
#elif defined(__aarch64__)
#define THIMBLE_ISAS(X, A) X(kNeon, neon, A) X(kNeonDot, neondot, A)
#elif defined(__arm__)
#define THIMBLE_ISAS(X, A) X(kPortable, portable, A) X(kNeon, neon, A)
#else
#define THIMBLE_ISAS(X, A) X(kPortable, portable, A)
#endif

namespace thimble {

// A CPU that has one set has all those before it.
enum class Isa : uint8_t {
#define THIMBLE_X(enumerator, name, unused) enumerator,
  THIMBLE_ISAS(THIMBLE_X, )
#undef THIMBLE_X
      kCount
};

const char* isa_name(Isa isa);

// The highest set that this CPU and its operating system support.
Isa best_isa();

// best_isa(), but no higher than the set called `cap` or, if that is null, than THIMBLE_MAX_ISA.
Status choose_isa(const char* cap, Isa& isa);

}  // namespace thimble
