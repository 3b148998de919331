// Functions that kernels/ defines once for each instruction set.
#pragma once

#include "base/isa.h"

// Declares `name` in each set's namespace, and name_for(isa). Only the functions whose name_for is called get linked.
// A set that only adds dot products uses its base's function, unless that is declared with THIMBLE_PER_DOT_ISA.
#define THIMBLE_PER_ISA(name, ...) THIMBLE_DISPATCH(name, THIMBLE_ADDRESS_IN_BASE, __VA_ARGS__)
#define THIMBLE_PER_DOT_ISA(name, ...) THIMBLE_DISPATCH(name, THIMBLE_ADDRESS_IN_ISA, __VA_ARGS__)

#define THIMBLE_DISPATCH(name, address, ...)                                  \
  using name##_function = __VA_ARGS__;                                        \
  THIMBLE_ISAS(THIMBLE_DECLARE_IN_ISA, name)                                  \
  inline name##_function* name##_for(Isa isa) {                               \
    static constexpr name##_function* kAll[] = {THIMBLE_ISAS(address, name)}; \
    return kAll[static_cast<size_t>(isa)];                                    \
  }
#define THIMBLE_DECLARE_IN_ISA(enumerator, isa, base, name) \
  namespace isa {                                           \
  name##_function name;                                     \
  }
#define THIMBLE_ADDRESS_IN_BASE(enumerator, isa, base, name) base::name,
#define THIMBLE_ADDRESS_IN_ISA(enumerator, isa, base, name) isa::name,

namespace thimble::cpu {

#define THIMBLE_X(enumerator, isa, ...)        \
  namespace isa {                              \
  inline constexpr Isa kIsa = Isa::enumerator; \
  }
THIMBLE_ISAS(THIMBLE_X, )
#undef THIMBLE_X

}  // namespace thimble::cpu
