#include "ops/op.h"

namespace thimble {
namespace {

constexpr OpTraits kTraits[] = {
#define THIMBLE_OP(Name, rule, kernel, ...) {#Name, __VA_ARGS__},
#include "ops/ops.def"
#undef THIMBLE_OP
};

}  // namespace

const OpTraits& traits(Op op) { return kTraits[static_cast<size_t>(op)]; }

Op find_op(std::string_view name) {
  const auto* found = std::find_if(std::begin(kTraits), std::end(kTraits),
                                   [&](const OpTraits& candidate) { return name == candidate.name; });
  return static_cast<Op>(found - kTraits);
}

}  // namespace thimble
