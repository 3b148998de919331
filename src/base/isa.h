// The instruction sets that the cpu backend is compiled for.
#pragma once

#include <cstdint>

#include "base/status.h"

// The sets of this architecture, lowest first, as X(enumerator, name, base, A). The base is the set itself, unless it
// only adds dot products to another. cmake/isa.cmake has their flags.
#if defined(__x86_64__)
// clang-format off
#define THIMBLE_ISAS(X, A)                                                                              \
  X(kSse2, sse2, sse2, A) X(kSse4, sse4, sse4, A) X(kAvx2, avx2, avx2, A) X(kAvxVnni, avxvnni, avx2, A) \
  X(kAvx512, avx512, avx512, A) X(kAvx512Vnni, avx512vnni, avx512, A)
// clang-format on
#elif defined(__i386__)
#define THIMBLE_ISAS(X, A) X(kSse2, sse2, sse2, A) X(kSse4, sse4, sse4, A)
#elif defined(__aarch64__)
#define THIMBLE_ISAS(X, A) X(kNeon, neon, neon, A) X(kNeonDot, neondot, neon, A) X(kNeonMatrix, neonmatrix, neon, A)
#elif defined(__arm__)
#define THIMBLE_ISAS(X, A) X(kPortable, portable, portable, A) X(kNeon, neon, neon, A)
#else
#define THIMBLE_ISAS(X, A) X(kPortable, portable, portable, A)
#endif

namespace thimble {

enum class Isa : uint8_t {
#define THIMBLE_X(enumerator, ...) enumerator,
  THIMBLE_ISAS(THIMBLE_X, )
#undef THIMBLE_X
      kCount
};

const char* isa_name(Isa isa);

// Whether this CPU and its operating system support the set.
bool has_isa(Isa isa);
// The highest that they do.
Isa best_isa();

// best_isa(), but no higher than the set called `cap` or, if that is null, than THIMBLE_MAX_ISA.
Status choose_isa(const char* cap, Isa& isa);

}  // namespace thimble
