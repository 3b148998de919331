// Functions that kernels/ defines once for each instruction set.
#pragma once

#include "base/isa.h"

// Declares `name` in each set's namespace, and name_for(isa). Only the functions whose name_for is called get linked.
#define THIMBLE_PER_ISA(name, ...)                                                           \
  using name##_function = __VA_ARGS__;                                                       \
  THIMBLE_ISAS(THIMBLE_DECLARE_IN_ISA, name)                                                 \
  inline name##_function* name##_for(Isa isa) {                                              \
    static constexpr name##_function* kAll[] = {THIMBLE_ISAS(THIMBLE_ADDRESS_IN_ISA, name)}; \
    return kAll[static_cast<size_t>(isa)];                                                   \
  }

#define THIMBLE_DECLARE_IN_ISA(enumerator, isa, name) \
  namespace isa {                                     \
  name##_function name;                               \
  }
#define THIMBLE_ADDRESS_IN_ISA(enumerator, isa, name) isa::name,

namespace thimble::cpu {

#define THIMBLE_X(enumerator, isa, unused)     \
  namespace isa {                              \
  inline constexpr Isa kIsa = Isa::enumerator; \
  }
THIMBLE_ISAS(THIMBLE_X, )
#undef THIMBLE_X

}  // namespace thimble::cpu
